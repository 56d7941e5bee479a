// The compensator's settings and calibration, from its parameters. Each function throws
// std::invalid_argument for values that do not serve.

#ifndef COMPENSATOR__FROM_PARAMETERS_HPP_
#define COMPENSATOR__FROM_PARAMETERS_HPP_

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "ft_payload_control/compensator/compensator.hpp"
#include "ft_payload_control/compensator_parameters.hpp"
#include "ft_payload_control/require.hpp"
#include "urdf_chains.hpp"

namespace ft_payload_control::compensator
{

using compensator_parameters::Params;

constexpr double max_delay_s = 0.1;

/// A misspelt limit would be off, and so would NaN, which passes the declared bounds.
inline void check_overrides(rclcpp_lifecycle::LifecycleNode & node)
{
  for (const auto & [name, value] :
       node.get_node_parameters_interface()->get_parameter_overrides()) {
    if (node.has_parameter(name)) {
      require(
        value.get_type() != rclcpp::PARAMETER_DOUBLE || !std::isnan(value.get<double>()),
        name + " is NaN");
    } else if (const auto dot = name.find('.'); dot != std::string::npos) {
      const std::string group = name.substr(0, dot);
      const bool ours = group != "qos_overrides" && !node.list_parameters({group}, 0).names.empty();
      require(!ours, "there is no parameter " + name);
    }
  }
}

/// Fills a vector, or a matrix that is stored row by row.
template <class Matrix>
void fill(Matrix & matrix, const std::string & name, const std::vector<double> & values)
{
  require(
    values.size() == Matrix::SizeAtCompileTime &&
      std::all_of(values.begin(), values.end(), [](double v) { return std::isfinite(v); }),
    name + " must be " + std::to_string(Matrix::SizeAtCompileTime) + " finite numbers");
  std::copy(values.begin(), values.end(), matrix.data());
}

inline bool is_rotation(const Eigen::Matrix3d & matrix)
{
  return matrix.isUnitary(1e-4) && matrix.determinant() > 0.0;
}

/// All that comes with a calibration, to be compared.
inline auto calibration_of(const Params & params)
{
  const auto & c = params.calibration;
  return std::tie(
    params.sensor.link, params.base_link, c.sensor_origin, c.link_R_sensor, c.wrench_scale,
    c.wrench_in_base, c.base_R_wrench, c.gravity_base, c.load, c.bias, c.inertial_load, c.delay_s,
    c.tool, c.valid);
}

inline Tool tool(const Params & params)
{
  const auto & given = params.calibration;
  require(
    !given.load.empty(),
    "there is no calibration: add the file from `ft-payload export --to compensator`");
  Tool tool;
  auto & affine = tool.affine;
  fill(tool.sensor_origin, "calibration.sensor_origin", given.sensor_origin);
  fill(affine.frame_R_sensor, "calibration.link_R_sensor", given.link_R_sensor);
  fill(affine.wrench_scale, "calibration.wrench_scale", given.wrench_scale);
  fill(affine.base_R_wrench, "calibration.base_R_wrench", given.base_R_wrench);
  fill(affine.gravity_base, "calibration.gravity_base", given.gravity_base);
  fill(affine.load, "calibration.load", given.load);
  fill(affine.bias, "calibration.bias", given.bias);
  fill(affine.inertial_load, "calibration.inertial_load", given.inertial_load);
  require(is_rotation(affine.frame_R_sensor), "calibration.link_R_sensor is no rotation");
  require(is_rotation(affine.base_R_wrench), "calibration.base_R_wrench is no rotation");
  require(affine.wrench_scale.all(), "calibration.wrench_scale has a zero");
  require(std::abs(given.delay_s) <= max_delay_s, "calibration.delay_s is beyond 0.1 s");
  affine.wrench_in_base = given.wrench_in_base;
  tool.delay_s = given.delay_s;
  tool.name_hash = given.tool.empty() ? 0 : std::hash<std::string>()(given.tool);
  tool.fault = given.valid ? Fault::none : Fault::bias_invalid;
  return tool;
}

inline const std::string & output_link(const Params & params)
{
  return params.output.frame.empty() ? params.sensor.link : params.output.frame;
}

/// The `frame_id` of the output.
inline const std::string & output_frame(const Params & params)
{
  return params.output.frame_id.empty() ? output_link(params) : params.output.frame_id;
}

inline Eigen::Isometry3d output_pose(const Params & params)
{
  Wrench pose;
  fill(pose, "output.pose", params.output.pose);
  require(
    pose.isZero(0.0) || !params.output.frame_id.empty(),
    "output.pose needs output.frame_id, to name the result");
  Eigen::Isometry3d result(Eigen::Translation3d(pose.head<3>()));
  for (Eigen::Index axis = 2; axis >= 0; --axis) {
    result.rotate(Eigen::AngleAxisd(pose[3 + axis], Eigen::Vector3d::Unit(axis)));
  }
  return result;
}

inline CommandShaper::Settings command_settings(const Params & params)
{
  CommandShaper::Settings command;
  command.dead_band = {params.command.dead_band_N, params.command.dead_band_Nm};
  command.saturation = {params.command.max_force_N, params.command.max_torque_Nm};
  command.set_force_N = params.set_point.force_N;
  fill(command.axis, "set_point.axis", params.set_point.axis);
  require(command.axis.norm() > 0.0, "set_point.axis is zero");
  command.axis.normalize();
  command.axis_in_base = params.set_point.axis_frame == "base";
  command.approach_force_N = params.set_point.approach_force_N;
  return command;
}

inline Compensator::Settings settings(const Params & params, UrdfChains & chains)
{
  Compensator::Settings settings;
  settings.sensor_link = chains.to(params.sensor.link);
  Chain output = chains.to(output_link(params));
  output.tip = output.tip * output_pose(params);
  settings.joints = static_cast<Eigen::Index>(chains.joints().size());
  const std::size_t before_sensor = settings.sensor_link.joints.size();
  require(before_sensor > 0, "no joint lies between base_link and sensor.link");
  if (output.joints.size() == before_sensor && chains.joints().size() == before_sensor) {
    settings.link_T_output = settings.sensor_link.tip.inverse() * output.tip;
  } else {
    settings.output_chain = output;
  }
  settings.sensor_timeout_s = params.sensor.timeout_s;
  settings.detect_zeroing = params.sensor.detect_zeroing;
  settings.contact = {params.contact.force_N, params.contact.torque_Nm};
  settings.rest = {params.rest.force_N, params.rest.torque_Nm};
  settings.fade_s = params.fade_s;
  const auto & limits = params.limits;
  settings.limits = {
    {limits.force_N, limits.torque_Nm},
    limits.speed_m_s,
    limits.angular_speed_rad_s,
    limits.distance_m,
    limits.angle_rad};
  settings.command = command_settings(params);
  return settings;
}

}  // namespace ft_payload_control::compensator

#endif  // COMPENSATOR__FROM_PARAMETERS_HPP_
