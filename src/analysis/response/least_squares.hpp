#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace mavloom::analysis::response {

double dot(const double* first, const double* second, std::size_t count);

/// A symmetric matrix, of which only the lower triangle is used.
class SymmetricMatrix {
 public:
  explicit SymmetricMatrix(std::size_t size) : size_(size), cells_(size * size) {}

  std::size_t size() const { return size_; }
  double* row(std::size_t index) { return cells_.data() + index * size_; }
  const double* row(std::size_t index) const { return cells_.data() + index * size_; }
  void add(const SymmetricMatrix& other, double factor);

 private:
  std::size_t size_;
  std::vector<double> cells_;
};

/// A positive definite matrix as L times its transpose.
class Cholesky {
 public:
  /// Empty if the matrix is not positive definite.
  static std::optional<Cholesky> of(SymmetricMatrix matrix);

  std::vector<double> solve(std::vector<double> right) const;
  /// `vector` times the matrix's inverse times `vector`.
  double inverse_form(std::vector<double> vector) const;
  double log_determinant() const;

 private:
  explicit Cholesky(SymmetricMatrix lower);
  void solve_lower(std::vector<double>& right) const;

  SymmetricMatrix lower_;
};

/// The sums from which an output is fitted by least squares to the past of an input.
struct NormalEquations {
  explicit NormalEquations(std::size_t unknowns) : gram(unknowns), right(unknowns) {}

  SymmetricMatrix gram;
  std::vector<double> right;
  double output_energy = 0;
  double count = 0;

  void add(const NormalEquations& other, double factor);

  /// Adds one piece of signal, with a constant offset of its own. `output` belongs to the last
  /// samples of `input`. Lag `i` of the input is weighed by unknown `unknown_of_lag[i]`; these
  /// must not fall, and `input` must reach back that far before the first output.
  void add_piece(std::span<const double> input, std::span<const double> output,
                 std::span<const std::size_t> unknown_of_lag);
};

}  // namespace mavloom::analysis::response
