// Chains from a URDF. No ROS.

#ifndef COMPENSATOR__URDF_CHAINS_HPP_
#define COMPENSATOR__URDF_CHAINS_HPP_

#include <urdf_parser/urdf_parser.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

#include "ft_payload_control/compensator/chain.hpp"

namespace ft_payload_control
{

/// Chains that start at one base, and share the columns of their joints. Every method throws
/// std::invalid_argument for a URDF or a link that does not serve.
class UrdfChains
{
public:
  /// An empty `base` is the URDF's root.
  UrdfChains(const std::string & description, const std::string & base)
  : model_(urdf::parseURDF(description))
  {
    if (!model_) {
      throw std::invalid_argument("robot_description is no URDF");
    }
    base_ = base.empty() ? model_->getRoot()->name : base;
  }

  Chain to(const std::string & link)
  {
    auto up = path_from_root(base_);
    auto down = path_from_root(link);
    const auto parting = std::mismatch(up.begin(), up.end(), down.begin(), down.end());
    up.erase(up.begin(), parting.first);
    down.erase(down.begin(), parting.second);

    Chain chain;
    for (const urdf::Joint * joint : up) {
      if (joint->type != urdf::Joint::FIXED) {
        throw std::invalid_argument(
          "'" + link + "' is not beyond base_link '" + base_ + "': '" + joint->name +
          "' moves the base");
      }
      chain.tip = origin(*joint).inverse() * chain.tip;
    }
    for (const urdf::Joint * joint : down) {
      chain.tip = chain.tip * origin(*joint);
      if (joint->type != urdf::Joint::FIXED) {
        chain.joints.push_back(
          {chain.tip, axis(*joint), joint->type == urdf::Joint::PRISMATIC, column(joint->name)});
        chain.tip.setIdentity();
      }
    }
    return chain;
  }

  /// Those of all chains so far, in the order of their columns.
  [[nodiscard]] const std::vector<std::string> & joints() const noexcept { return joints_; }

private:
  [[nodiscard]] std::vector<const urdf::Joint *> path_from_root(const std::string & name) const
  {
    auto link = model_->getLink(name);
    if (!link) {
      throw std::invalid_argument("'" + name + "' is no link of the URDF");
    }
    std::vector<const urdf::Joint *> path;
    for (; link->parent_joint; link = link->getParent()) {
      path.insert(path.begin(), link->parent_joint.get());
    }
    return path;
  }

  static Eigen::Isometry3d origin(const urdf::Joint & joint)
  {
    const urdf::Vector3 & p = joint.parent_to_joint_origin_transform.position;
    const urdf::Rotation & r = joint.parent_to_joint_origin_transform.rotation;
    return Eigen::Translation3d(p.x, p.y, p.z) * Eigen::Quaterniond(r.w, r.x, r.y, r.z);
  }

  static Eigen::Vector3d axis(const urdf::Joint & joint)
  {
    const Eigen::Vector3d axis(joint.axis.x, joint.axis.y, joint.axis.z);
    if (
      joint.type == urdf::Joint::FLOATING || joint.type == urdf::Joint::PLANAR ||
      !(axis.norm() > 0.0)) {
      throw std::invalid_argument("the joint '" + joint.name + "' has no single axis");
    }
    return axis.normalized();
  }

  Eigen::Index column(const std::string & joint)
  {
    const auto index = std::find(joints_.begin(), joints_.end(), joint) - joints_.begin();
    if (index == static_cast<Eigen::Index>(joints_.size())) {
      joints_.push_back(joint);
    }
    return index;
  }

  urdf::ModelInterfaceSharedPtr model_;
  std::string base_;
  std::vector<std::string> joints_;
};

}  // namespace ft_payload_control

#endif  // COMPENSATOR__URDF_CHAINS_HPP_
