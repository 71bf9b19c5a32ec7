#pragma once

#include <map>
#include <string>

#include "mavloom/base/result.hpp"
#include "mavloom/messages/enums/comp_metadata_type.hpp"
#include "mavloom/service/command/server.hpp"
#include "mavloom/service/files/storage.hpp"

namespace mavloom::service {

/// Packs JSON documents, and a general file that names them, into the folder `metadata` of a
/// storage that an `FtpServer` serves. `commands` then answers requests for COMPONENT_METADATA.
Result<> serve_metadata(Host& host, CommandServer& commands, Storage& storage,
                        const std::map<msg::CompMetadataType, std::string>& documents);

}  // namespace mavloom::service
