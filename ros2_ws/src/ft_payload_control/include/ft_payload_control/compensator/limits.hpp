// How hard, how fast and how far a compliant arm may go.

#ifndef FT_PAYLOAD_CONTROL__COMPENSATOR__LIMITS_HPP_
#define FT_PAYLOAD_CONTROL__COMPENSATOR__LIMITS_HPP_

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "ft_payload_control/compensator/chain.hpp"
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

/// Holds a frame to its limits, from the first pose that it is given.
class LimitWatch
{
public:
  /// Speeds pass a low-pass filter, since a late cycle makes the joints seem to stall and leap.
  static constexpr double speed_filter_s = 0.03;

  LimitWatch(const Limits & limits, const Eigen::Isometry3d & start)
  : limits_(limits), start_(start)
  {
  }

  Fault check(double period_s, const Wrench & external, const FrameMotion & frame) noexcept
  {
    const double share = std::min(period_s / speed_filter_s, 0.5);
    velocity_ += share * (frame.velocity - velocity_);
    angular_velocity_ += share * (frame.motion.angular_velocity - angular_velocity_);
    const auto over = [](double value, double limit) { return limit > 0.0 && !(value <= limit); };
    if (over(external.head<3>().norm(), limits_.wrench.force_N)) {
      return Fault::force_limit;
    }
    if (over(external.tail<3>().norm(), limits_.wrench.torque_Nm)) {
      return Fault::torque_limit;
    }
    if (
      over(velocity_.norm(), limits_.speed_m_s) ||
      over(angular_velocity_.norm(), limits_.angular_speed_rad_s)) {
      return Fault::speed_limit;
    }
    const double cosine = (start_.linear().cwiseProduct(frame.pose.linear()).sum() - 1.0) / 2.0;
    if (
      over((frame.pose.translation() - start_.translation()).norm(), limits_.distance_m) ||
      over(std::acos(std::clamp(cosine, -1.0, 1.0)), limits_.angle_rad)) {
      return Fault::distance_limit;
    }
    return Fault::none;
  }

private:
  Limits limits_;
  Eigen::Isometry3d start_;
  Eigen::Vector3d velocity_ = Eigen::Vector3d::Zero();
  Eigen::Vector3d angular_velocity_ = Eigen::Vector3d::Zero();
};

}  // namespace ft_payload_control

#endif  // FT_PAYLOAD_CONTROL__COMPENSATOR__LIMITS_HPP_
