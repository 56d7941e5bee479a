#ifndef FT_PAYLOAD_CONTROL__IMPEDANCE__PINOCCHIO_ARM_HPP_
#define FT_PAYLOAD_CONTROL__IMPEDANCE__PINOCCHIO_ARM_HPP_

#include <memory>
#include <string>

#include "ft_payload_control/impedance/arm_model.hpp"

namespace ft_payload_control::impedance
{

/// A rigid body in the frame of `ArmDescription::tool_link`. The inertia is about its centre.
struct Body
{
  double mass_kg = 0.0;
  Eigen::Vector3d com_m = Eigen::Vector3d::Zero();
  Eigen::Matrix3d inertia_kgm2 = Eigen::Matrix3d::Zero();
};

struct ArmDescription
{
  std::string urdf;
  Eigen::Vector3d gravity;  ///< m/s², in the URDF's root.
  std::string tool_link;    ///< `tool` replaces every link beyond this one.
  Body tool;
  bool robot_holds_itself = false;  ///< It adds the weight of its links and of `robot_payload`.
  Body robot_payload;
  std::string frame_link;  ///< The controlled frame is this link's, moved by `frame_offset_m`.
  Eigen::Vector3d frame_offset_m = Eigen::Vector3d::Zero();
};

/// The chain from the URDF's root to the tool, by Pinocchio's RNEA. Other joints stand at zero.
/// Throws std::invalid_argument for a description that cannot be held.
std::unique_ptr<ArmModel> make_pinocchio_arm(const ArmDescription & description);

}  // namespace ft_payload_control::impedance

#endif  // FT_PAYLOAD_CONTROL__IMPEDANCE__PINOCCHIO_ARM_HPP_
