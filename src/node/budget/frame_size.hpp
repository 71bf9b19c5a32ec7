#pragma once

#include <cstddef>

#include "mavloom/node/budget.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::node {

/// The bytes of a whole frame. MAVLink 1 trims no zeros, so it ignores `payload`.
inline double frame_size_of(const wire::MessageSpec& spec, std::size_t payload,
                            BudgetFraming framing) {
  const std::size_t body =
      framing.is_v1 ? wire::v1_header_size + spec.base_length : wire::v2_header_size + payload;
  return static_cast<double>(body + wire::checksum_size +
                             (framing.is_signed ? wire::signature_size : 0));
}

}  // namespace mavloom::node
