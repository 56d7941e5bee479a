// The controller's parameters in the terms of its maths. Each function throws std::invalid_argument.

#ifndef IMPEDANCE__FROM_PARAMETERS_HPP_
#define IMPEDANCE__FROM_PARAMETERS_HPP_

#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

#include "ft_payload_control/impedance/pinocchio_arm.hpp"
#include "ft_payload_control/impedance/settings.hpp"
#include "ft_payload_control/impedance_parameters.hpp"

namespace ft_payload_control::impedance
{

using impedance_parameters::Params;

inline ArmDescription arm_description(const Params & p, const std::string & urdf)
{
  if (p.gravity_compensation != "whole_arm" && p.gravity_compensation != "tool_only") {
    throw std::invalid_argument(
      "gravity_compensation must be tool_only if the robot adds the weight of its own links to an "
      "effort command, and else whole_arm. The wrong one drops the arm or throws it upward");
  }
  if (p.tool.link.empty() || !std::isfinite(p.tool.mass_kg) || p.tool.mass_kg < 0) {
    throw std::invalid_argument("tool.link and tool.mass_kg must be set, from a calibration");
  }
  using Eigen::Vector3d;
  ArmDescription arm;
  arm.urdf = urdf;
  arm.gravity = Vector3d(p.gravity.data());
  arm.tool_link = p.tool.link;
  arm.tool = {p.tool.mass_kg, Vector3d(p.tool.com_m.data())};
  const auto & i = p.tool.inertia_kgm2;
  arm.tool.inertia_kgm2 << i[0], i[3], i[4], i[3], i[1], i[5], i[4], i[5], i[2];
  arm.robot_holds_itself = p.gravity_compensation == "tool_only";
  arm.robot_payload = {p.robot_payload.mass_kg, Vector3d(p.robot_payload.com_m.data())};
  arm.frame_link = p.cartesian.frame.empty() ? p.tool.link : p.cartesian.frame;
  arm.frame_offset_m = Vector3d(p.cartesian.offset_m.data());
  return arm;
}

inline Settings settings(const Params & p, const std::vector<JointInfo> & joints)
{
  const size_t n = joints.size();
  Joints efforts(n);
  std::vector<std::string> names;
  std::string listed;
  for (const JointInfo & joint : joints) {
    efforts[static_cast<Eigen::Index>(names.size())] = joint.effort;
    listed += (names.empty() ? "" : ", ") + joint.name;
    names.push_back(joint.name);
  }
  if (names != p.joints) {
    throw std::invalid_argument("joints must be those that move tool.link: [" + listed + "]");
  }
  const auto given_or = [n](const char * name, const auto & values, const Joints & otherwise) {
    return values.empty() ? otherwise : one_or_each(name, values, n);
  };

  Settings s;
  s.gains = {
    one_or_each("joint.stiffness", p.joint.stiffness, n),
    one_or_each("joint.damping", p.joint.damping, n),
    Vector6(p.cartesian.stiffness.data()),
    Vector6(p.cartesian.damping.data()),
    p.null_space.stiffness,
    p.null_space.damping};
  s.tool_axes = p.cartesian.axes == "tool";
  if (!p.null_space.posture.empty()) {
    s.posture = one_or_each("null_space.posture", p.null_space.posture, n);
  }
  s.feed_inertia = p.feed_forward.inertia;
  s.feed_coriolis = p.feed_forward.coriolis;
  s.max_torque = efforts.cwiseMin(given_or("limits.torque", p.limits.torque, efforts));
  s.max_torque_rate = one_or_each("limits.torque_rate", p.limits.torque_rate, n);
  const Joints strength = efforts.array().isFinite().select(efforts, s.max_torque);
  s.hold_stiffness = given_or("hold.stiffness", p.hold.stiffness, strength / 0.2);
  s.hold_damping = given_or("hold.damping", p.hold.damping, s.hold_stiffness * 0.08);
  s.max_force_N = p.limits.force_N;
  s.max_moment_Nm = p.limits.moment_Nm;
  s.joint_margin = p.limits.joint_margin;
  s.max_joint_speed = p.limits.joint_speed;
  s.max_speed_m_s = p.limits.speed_m_s;
  s.max_distance_m = p.limits.distance_m;
  s.target_speed_m_s = p.target.speed_m_s;
  s.target_speed_rad_s = p.target.speed_rad_s;
  s.state_timeout_s = p.state_timeout_s;
  check(s, joints);
  return s;
}

/// What the hardware takes: a command is the torque over `torque_per_unit`.
struct Drive
{
  std::string interface;
  Joints torque_per_unit;
};

inline Drive drive(const Params & p)
{
  const size_t n = p.joints.size();
  const bool current =
    !p.gear_ratios.empty() || !p.torque_constants.empty() || p.command_interface == "current";
  Drive result{current ? "current" : "effort", Joints::Ones(static_cast<Eigen::Index>(n))};
  if (!p.command_interface.empty()) {
    result.interface = p.command_interface;
  }
  for (const char * motion : {"position", "velocity", "acceleration"}) {
    if (result.interface == motion) {
      throw std::invalid_argument("command_interface must take a torque or a current");
    }
  }
  if (current) {
    result.torque_per_unit =
      one_or_each("gear_ratios", p.gear_ratios, n)
        .cwiseProduct(one_or_each("torque_constants", p.torque_constants, n));
  }
  if (!result.torque_per_unit.allFinite() || (result.torque_per_unit.array() == 0).any()) {
    throw std::invalid_argument("gear_ratios and torque_constants must be finite and not zero");
  }
  return result;
}

}  // namespace ft_payload_control::impedance

#endif  // IMPEDANCE__FROM_PARAMETERS_HPP_
