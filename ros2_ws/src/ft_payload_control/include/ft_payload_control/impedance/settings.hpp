#ifndef FT_PAYLOAD_CONTROL__IMPEDANCE__SETTINGS_HPP_
#define FT_PAYLOAD_CONTROL__IMPEDANCE__SETTINGS_HPP_

#include <optional>
#include <string>
#include <vector>

#include "ft_payload_control/impedance/arm_model.hpp"

namespace ft_payload_control::impedance
{

/// The springs and dampers, which may change while the arm runs.
struct Gains
{
  Joints joint_stiffness, joint_damping;
  Vector6 cartesian_stiffness = Vector6::Zero(), cartesian_damping = Vector6::Zero();
  double null_stiffness = 0.0, null_damping = 0.0;
};

/// The gains at `share` of the way from `from` to `to`.
Gains blend(const Gains & from, const Gains & to, double share);

/// The control law's gains and limits. src/impedance/parameters.yaml gives their meanings.
struct Settings
{
  Gains gains;
  bool tool_axes = false;
  std::optional<Joints> posture;
  bool feed_inertia = false, feed_coriolis = false;
  Joints hold_stiffness, hold_damping;
  Joints max_torque, max_torque_rate;
  double max_force_N = 0.0, max_moment_Nm = 0.0, joint_margin = 0.0;
  double max_joint_speed = 0.0, max_speed_m_s = 0.0, max_distance_m = 0.0;
  double target_speed_m_s = 0.0, target_speed_rad_s = 0.0;
  double state_timeout_s = 0.0;
};

/// One finite value for each of `count` joints or axes, from one for all or one for each.
/// Throws std::invalid_argument, which names the parameter `name`.
Joints one_or_each(const std::string & name, const std::vector<double> & values, size_t count);

/// Throws std::invalid_argument for settings that cannot give a stable, bounded torque.
void check(const Gains & gains);
void check(const Settings & settings, const std::vector<JointInfo> & joints);

}  // namespace ft_payload_control::impedance

#endif  // FT_PAYLOAD_CONTROL__IMPEDANCE__SETTINGS_HPP_
