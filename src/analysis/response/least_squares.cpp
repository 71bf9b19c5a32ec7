#include "analysis/response/least_squares.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace mavloom::analysis::response {

double dot(const double* first, const double* second, std::size_t count) {
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += first[i] * second[i];
  return sum;
}

void SymmetricMatrix::add(const SymmetricMatrix& other, double factor) {
  for (std::size_t i = 0; i < size_; ++i) {
    double* own = row(i);
    const double* others = other.row(i);
    for (std::size_t j = 0; j <= i; ++j) own[j] += factor * others[j];
  }
}

Cholesky::Cholesky(SymmetricMatrix lower) : lower_(std::move(lower)) {}

std::optional<Cholesky> Cholesky::of(SymmetricMatrix matrix) {
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    double* row = matrix.row(i);
    for (std::size_t j = 0; j < i; ++j) {
      const double* above = matrix.row(j);
      row[j] = (row[j] - dot(row, above, j)) / above[j];
    }
    const double square = row[i] - dot(row, row, i);
    if (!(square > 0)) return std::nullopt;
    row[i] = std::sqrt(square);
  }
  return Cholesky(std::move(matrix));
}

void Cholesky::solve_lower(std::vector<double>& right) const {
  for (std::size_t i = 0; i < right.size(); ++i)
    right[i] = (right[i] - dot(lower_.row(i), right.data(), i)) / lower_.row(i)[i];
}

std::vector<double> Cholesky::solve(std::vector<double> right) const {
  solve_lower(right);
  double* values = right.data();
  for (std::size_t i = right.size(); i-- > 0;) {
    const double* row = lower_.row(i);
    values[i] /= row[i];
    for (std::size_t j = 0; j < i; ++j) values[j] -= row[j] * values[i];
  }
  return right;
}

double Cholesky::inverse_form(std::vector<double> vector) const {
  solve_lower(vector);
  return dot(vector.data(), vector.data(), vector.size());
}

double Cholesky::log_determinant() const {
  double sum = 0;
  for (std::size_t i = 0; i < lower_.size(); ++i) sum += std::log(lower_.row(i)[i]);
  return 2 * sum;
}

void NormalEquations::add(const NormalEquations& other, double factor) {
  gram.add(other.gram, factor);
  for (std::size_t i = 0; i < right.size(); ++i) right[i] += factor * other.right[i];
  output_energy += factor * other.output_energy;
  count += factor * other.count;
}

void NormalEquations::add_piece(std::span<const double> input, std::span<const double> output,
                                std::span<const std::size_t> unknown_of_lag) {
  const std::size_t length = output.size();
  const std::size_t lags = unknown_of_lag.size();
  const std::size_t* unknown = unknown_of_lag.data();
  const double* end = input.data() + input.size();
  const double* begin = end - length;
  const auto samples = static_cast<double>(length);

  // Two lags' sum of products differs from that of the two before them only at the piece's ends.
  for (std::size_t apart = 0; apart < lags; ++apart) {
    double sum = dot(begin, begin - apart, length);
    for (std::size_t lag = 0; lag + apart < lags; ++lag) {
      if (lag > 0)
        sum += *(begin - lag) * *(begin - lag - apart) - *(end - lag) * *(end - lag - apart);
      const bool counts_twice = apart > 0 && unknown[lag] == unknown[lag + apart];
      gram.row(unknown[lag + apart])[unknown[lag]] += counts_twice ? 2 * sum : sum;
    }
  }

  std::vector<double> sums(right.size());
  double input_sum = std::accumulate(begin, end, 0.0);
  for (std::size_t lag = 0; lag < lags; ++lag) {
    if (lag > 0) input_sum += *(begin - lag) - *(end - lag);
    sums[unknown[lag]] += input_sum;
    right[unknown[lag]] += dot(begin - lag, output.data(), length);
  }

  // Taking the means out is the same as fitting an offset.
  const double output_mean = std::accumulate(output.begin(), output.end(), 0.0) / samples;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    double* row = gram.row(i);
    const double mean = sums[i] / samples;
    for (std::size_t j = 0; j <= i; ++j) row[j] -= mean * sums[j];
    right[i] -= sums[i] * output_mean;
  }
  output_energy += dot(output.data(), output.data(), length) - samples * output_mean * output_mean;
  count += samples - 1;
}

}  // namespace mavloom::analysis::response
