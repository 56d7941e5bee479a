// How hard, how fast and how far a compliant arm may go.

#ifndef FT_PAYLOAD_CONTROL__COMPENSATOR__LIMITS_HPP_
#define FT_PAYLOAD_CONTROL__COMPENSATOR__LIMITS_HPP_

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "ft_payload_control/compensator/wrench.hpp"
#include "ft_payload_control/fault.hpp"

namespace ft_payload_control
{

/// A limit of zero is off.
struct Limits
{
  WrenchBound wrench;
  double speed_m_s = 0.0;
  double angular_speed_rad_s = 0.0;
  double distance_m = 0.0;
  double angle_rad = 0.0;
};

/// Holds a frame to its limits.
///
/// After a late cycle the joints seem to leap, and a filter would ring. So speeds are differences
/// of unfiltered poses, and must be too high in three steps in a row.
class LimitWatch
{
public:
  static constexpr double step_s = 0.01;
  static constexpr double longest_step_s = 0.1;
  static constexpr int fast_steps = 3;

  LimitWatch(const Limits & limits, const Eigen::Isometry3d & start)
  : limits_(limits), start_(start), last_(start)
  {
  }

  [[nodiscard]] Fault check(const Wrench & external) const noexcept
  {
    if (over(external.head<3>().norm(), limits_.wrench.force_N)) {
      return Fault::force_limit;
    }
    return over(external.tail<3>().norm(), limits_.wrench.torque_Nm) ? Fault::torque_limit
                                                                     : Fault::none;
  }

  /// Call in each cycle. A slow driver repeats its positions, so a step ends on new ones.
  bool step_ends(double period_s, bool moved) noexcept
  {
    elapsed_s_ += period_s;
    return elapsed_s_ > (moved ? step_s : longest_step_s) - 1e-9;
  }

  /// Call at the end of each step.
  Fault check(const Eigen::Isometry3d & pose) noexcept
  {
    const bool fast =
      apart(last_, pose, limits_.speed_m_s * elapsed_s_, limits_.angular_speed_rad_s * elapsed_s_);
    too_fast_ = fast ? std::min(too_fast_ + 1, fast_steps) : 0;
    last_ = pose;
    elapsed_s_ = 0.0;
    if (too_fast_ == fast_steps) {
      return Fault::speed_limit;
    }
    return apart(start_, pose, limits_.distance_m, limits_.angle_rad) ? Fault::distance_limit
                                                                      : Fault::none;
  }

private:
  static bool over(double value, double limit) noexcept { return limit > 0.0 && !(value <= limit); }

  static bool apart(
    const Eigen::Isometry3d & a, const Eigen::Isometry3d & b, double limit_m,
    double limit_rad) noexcept
  {
    const double half_sine = (a.linear() - b.linear()).norm() / std::sqrt(8.0);
    return over((a.translation() - b.translation()).norm(), limit_m) ||
           over(2.0 * std::asin(std::min(half_sine, 1.0)), limit_rad);
  }

  Limits limits_;
  Eigen::Isometry3d start_;
  Eigen::Isometry3d last_;
  double elapsed_s_ = 0.0;
  int too_fast_ = 0;
};

}  // namespace ft_payload_control

#endif  // FT_PAYLOAD_CONTROL__COMPENSATOR__LIMITS_HPP_
