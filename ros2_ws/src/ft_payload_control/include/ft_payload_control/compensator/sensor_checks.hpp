// Noticing that a sensor has fallen silent, or that someone else has zeroed it.

#ifndef FT_PAYLOAD_CONTROL__COMPENSATOR__SENSOR_CHECKS_HPP_
#define FT_PAYLOAD_CONTROL__COMPENSATOR__SENSOR_CHECKS_HPP_

#include <algorithm>
#include <limits>

#include "ft_payload_control/compensator/wrench.hpp"

namespace ft_payload_control
{

/// A state interface has no stamp, but a live sensor has noise: a dead one repeats all six values.
class SilenceDetector
{
public:
  /// With a timeout of zero, no sensor counts as silent.
  explicit SilenceDetector(double timeout_s) : timeout_s_(timeout_s) {}

  /// One long cycle is no silence: the sensor's driver may have stalled too.
  bool silent(double period_s, const Wrench & raw) noexcept
  {
    unchanged_s_ = raw == last_ ? unchanged_s_ + std::min(period_s, timeout_s_ / 4) : 0.0;
    last_ = raw;
    return timeout_s_ > 0.0 && unchanged_s_ > timeout_s_;
  }

private:
  double timeout_s_;
  double unchanged_s_ = 0.0;
  Wrench last_ = Wrench::Constant(std::numeric_limits<double>::quiet_NaN());
};

/// A tare takes all six channels to zero at once, from a free tool, and they stay there.
///
/// A contact does that only if it cancels the reading on every axis, within `jump_s`. The bounds
/// on what a tare leaves are those of the Python package. A reading that is constant counts as
/// silence, and not as a tare: a driver gives zeros until its first packet.
class ZeroingDetector
{
public:
  static constexpr double least_step_N = 2.0;
  static constexpr double left_share = 0.1;
  static constexpr WrenchBound most_left{1.0, 0.03};
  static constexpr double jump_s = 0.1;
  static constexpr double stay_s = 0.05;

  /// @param reading The sensor's own, in SI units.
  /// @param external What the calibration leaves of it.
  bool zeroed(double period_s, const Wrench & reading, const Wrench & external) noexcept
  {
    const double reading_N = reading.head<3>().norm();
    const double step_N = external.head<3>().norm();
    since_free_s_ += period_s;
    if (reading_N > step_N) {
      since_free_s_ = 0.0;
      span_s_ = count_ = 0.0;
      return false;
    }
    if (count_ == 0.0) {
      if (since_free_s_ > jump_s + period_s || reading_N > 2.0 * most_left.force_N) {
        return false;
      }
      sum_.setZero();
      first_ = reading;
      varies_ = false;
    }
    varies_ = varies_ || reading != first_;
    sum_ += reading;
    count_ += 1.0;
    span_s_ += period_s;
    if (span_s_ < stay_s) {
      return false;
    }
    const Wrench left = sum_ / count_;
    span_s_ = count_ = 0.0;
    return varies_ && step_N >= least_step_N && left.head<3>().norm() <= left_share * step_N &&
           !most_left.exceeded_by(left);
  }

private:
  double since_free_s_ = 0.0;  // so that a tare before the start is noticed too
  double span_s_ = 0.0;
  double count_ = 0.0;
  Wrench sum_ = Wrench::Zero();
  Wrench first_ = Wrench::Zero();
  bool varies_ = false;
};

}  // namespace ft_payload_control

#endif  // FT_PAYLOAD_CONTROL__COMPENSATOR__SENSOR_CHECKS_HPP_
