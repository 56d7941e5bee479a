// The wrench that an admittance controller is to act on.

#ifndef FT_PAYLOAD_CONTROL__COMPENSATOR__COMMAND_HPP_
#define FT_PAYLOAD_CONTROL__COMPENSATOR__COMMAND_HPP_

#include <Eigen/Geometry>
#include <algorithm>

#include "ft_payload_control/compensator/wrench.hpp"

namespace ft_payload_control
{

/// Dead band, force set point and saturation. A bound of zero is off.
///
/// An admittance M ẍ + D ẋ + K x = f moves at f / D at most, so bounding f bounds its speed.
class CommandShaper
{
public:
  struct Settings
  {
    WrenchBound dead_band;
    WrenchBound saturation;
    double set_force_N = 0.0;
    Eigen::Vector3d axis = -Eigen::Vector3d::UnitZ();  ///< the way to press, of unit length
    bool axis_in_base = true;  ///< or else in the output frame, as that lay at the start
    double approach_force_N = 0.0;
  };

  explicit CommandShaper(const Settings & settings) : settings_(settings) {}

  void start(const Eigen::Matrix3d & base_R_output) noexcept
  {
    axis_base_ = settings_.axis_in_base ? settings_.axis : base_R_output * settings_.axis;
  }

  /// The result is in the output frame, as `external` is.
  [[nodiscard]] Wrench apply(
    const Wrench & external, const Eigen::Matrix3d & base_R_output) const noexcept
  {
    const WrenchBound & dead_band = settings_.dead_band;
    const WrenchBound & saturation = settings_.saturation;
    Wrench command = Wrench::Zero();
    if (settings_.set_force_N > 0.0) {
      const Eigen::Vector3d axis = base_R_output.transpose() * axis_base_;
      command.head<3>() =
        shaped(axis * press(axis.dot(external.head<3>())), 0.0, saturation.force_N);
    } else {
      command.head<3>() = shaped(external.head<3>(), dead_band.force_N, saturation.force_N);
      command.tail<3>() = shaped(external.tail<3>(), dead_band.torque_Nm, saturation.torque_Nm);
    }
    return command;
  }

private:
  /// The same direction, with the length |v| − dead band, kept between zero and the saturation.
  static Eigen::Vector3d shaped(
    const Eigen::Vector3d & vector, double dead_band, double saturation) noexcept
  {
    const double length = vector.norm();
    if (length <= dead_band) {
      return Eigen::Vector3d::Zero();
    }
    const double left = length - dead_band;
    return vector * ((saturation > 0.0 ? std::min(left, saturation) : left) / length);
  }

  /// The force that is still missing. Only its forward part is capped, so that the arm backs off
  /// at once.
  [[nodiscard]] double press(double external_N) const noexcept
  {
    const double missing_N = settings_.set_force_N + external_N;
    const double cap_N = settings_.approach_force_N;
    return cap_N > 0.0 ? std::min(missing_N, cap_N) : missing_N;
  }

  Settings settings_;
  Eigen::Vector3d axis_base_ = Eigen::Vector3d::Zero();
};

}  // namespace ft_payload_control

#endif  // FT_PAYLOAD_CONTROL__COMPENSATOR__COMMAND_HPP_
