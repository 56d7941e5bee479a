// Is something touching the tool?

#ifndef FT_PAYLOAD_CONTROL__COMPENSATOR__CONTACT_HPP_
#define FT_PAYLOAD_CONTROL__COMPENSATOR__CONTACT_HPP_

#include <array>
#include <cstddef>

#include "ft_payload_control/compensator/wrench.hpp"

namespace ft_payload_control
{

/// Thresholds with hysteresis on the mean of the last 40 ms, as in the Python package.
class ContactDetector
{
public:
  static constexpr double average_s = 0.04;
  static constexpr double release = 0.7;  ///< a contact ends below this share of its threshold

  explicit ContactDetector(const WrenchBound & threshold) : threshold_(threshold) {}

  void clear() noexcept
  {
    begin_ = end_ = 0;
    sum_.setZero();
    in_contact_ = false;
  }

  /// Adds a finite wrench, and returns whether there is contact.
  bool update(double time_s, const Wrench & external) noexcept
  {
    while (begin_ < end_ && (end_ - begin_ == capacity ||
                             readings_[begin_ % capacity].time_s <= time_s - average_s + 1e-9)) {
      sum_ -= readings_[begin_++ % capacity].wrench;
    }
    readings_[end_++ % capacity] = {time_s, external};
    sum_ += external;
    if (end_ % capacity == 0) {  // or the rounding error of one absurd reading would stay for ever
      sum_.setZero();
      for (std::size_t i = begin_; i < end_; ++i) {
        sum_ += readings_[i % capacity].wrench;
      }
    }
    const auto count = static_cast<double>(end_ - begin_);
    return in_contact_ = threshold_.exceeded_by(sum_ / (in_contact_ ? count * release : count));
  }

private:
  static constexpr std::size_t capacity = 512;

  struct Reading
  {
    double time_s = 0.0;
    Wrench wrench = Wrench::Zero();
  };

  WrenchBound threshold_;
  std::array<Reading, capacity> readings_;  // a ring
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  Wrench sum_ = Wrench::Zero();
  bool in_contact_ = false;
};

}  // namespace ft_payload_control

#endif  // FT_PAYLOAD_CONTROL__COMPENSATOR__CONTACT_HPP_
