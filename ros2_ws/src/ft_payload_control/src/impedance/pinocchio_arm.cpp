// Pinocchio compiles slowly, so no other file includes it. It must precede every Boost header.
// Pinocchio 3 asks each joint whether it is a mimic joint, a kind that `TwoJoints` lacks.
#define BOOST_VARIANT_USE_RELAXED_GET_BY_DEFAULT
// clang-format off
#include <pinocchio/fwd.hpp>
// clang-format on

#include "ft_payload_control/impedance/pinocchio_arm.hpp"

#include <urdf_parser/urdf_parser.h>

#include <algorithm>
#include <limits>
#include <pinocchio/algorithm/jacobian.hpp>
#include <pinocchio/algorithm/rnea.hpp>
#include <stdexcept>

namespace ft_payload_control::impedance
{
namespace
{

using pinocchio::SE3;

/// Every algorithm is compiled once for each kind of joint, and the default collection has twenty.
template <typename ScalarType, int kOptions>
struct TwoJoints
{
  using Scalar = ScalarType;
  enum
  {
    Options = kOptions
  };
  using Revolute = pinocchio::JointModelRevoluteUnalignedTpl<Scalar, Options>;
  using Prismatic = pinocchio::JointModelPrismaticUnalignedTpl<Scalar, Options>;
  using JointModelVariant = boost::variant<Revolute, Prismatic>;
  using JointDataVariant =
    boost::variant<typename Revolute::JointDataDerived, typename Prismatic::JointDataDerived>;
};
using Model = pinocchio::ModelTpl<double, 0, TwoJoints>;
using Data = pinocchio::DataTpl<double, 0, TwoJoints>;

SE3 to_se3(const urdf::Pose & pose)
{
  const auto & r = pose.rotation;
  return {
    Eigen::Quaterniond(r.w, r.x, r.y, r.z).normalized().toRotationMatrix(),
    Eigen::Vector3d(pose.position.x, pose.position.y, pose.position.z)};
}

pinocchio::Inertia to_inertia(const Body & body)
{
  return {body.mass_kg, body.com_m, body.inertia_kgm2};
}

pinocchio::Inertia to_inertia(const urdf::Inertial & link)
{
  Body body{link.mass};
  body.inertia_kgm2 << link.ixx, link.ixy, link.ixz, link.ixy, link.iyy, link.iyz, link.ixz,
    link.iyz, link.izz;
  return to_se3(link.origin).act(to_inertia(body));
}

JointInfo describe(const urdf::Joint & joint)
{
  constexpr double kNone = std::numeric_limits<double>::infinity();
  JointInfo info{joint.name, -kNone, kNone, kNone, joint.type == urdf::Joint::CONTINUOUS};
  if (joint.limits && joint.limits->effort > 0) {
    info.effort = joint.limits->effort;
  }
  if (joint.limits && !info.continuous && joint.limits->lower < joint.limits->upper) {
    info.lower = joint.limits->lower;
    info.upper = joint.limits->upper;
  }
  return info;
}

/// A link's frame on the joint that moves it.
struct Place
{
  pinocchio::JointIndex joint = 0;
  SE3 pose = SE3::Identity();
};

/// The model is built here, and not by Pinocchio's parser, which would keep the links beyond the
/// sensor and give a continuous joint two coordinates.
class PinocchioArm final : public ArmModel
{
public:
  explicit PinocchioArm(const ArmDescription & arm) : subtracts_(arm.robot_holds_itself)
  {
    const auto robot = urdf::parseURDF(arm.urdf);
    if (!robot) {
      throw std::invalid_argument("the robot's description is no valid URDF");
    }
    for (const auto & name : {arm.tool_link, arm.frame_link}) {
      if (!robot->getLink(name)) {
        throw std::invalid_argument("the URDF has no link '" + name + "'");
      }
    }
    for (auto link = robot->getLink(arm.tool_link); link->parent_joint; link = link->getParent()) {
      chain_.push_back(link->parent_joint->name);
    }
    root_ = robot->getRoot()->name;
    add(*robot->getRoot(), Place{}, arm, true);
    if (joints_.empty() || joints_.size() > kMaxJoints) {
      throw std::invalid_argument(
        "tool.link must be moved by 1 to " + std::to_string(kMaxJoints) + " joints, not " +
        std::to_string(joints_.size()));
    }
    if (frame_.joint != tool_.joint) {
      throw std::invalid_argument(
        "cartesian.frame '" + arm.frame_link + "' does not move with the tool");
    }
    if (!arm.robot_holds_itself && moving_mass_kg_ <= 0) {
      throw std::invalid_argument("whole_arm needs the links' masses, and the URDF gives none");
    }
    model_.gravity = pinocchio::Motion(arm.gravity, Eigen::Vector3d::Zero());
    robots_own_ = model_;
    robots_own_.appendBodyToJoint(tool_.joint, to_inertia(arm.robot_payload), tool_.pose);
    model_.appendBodyToJoint(tool_.joint, to_inertia(arm.tool), tool_.pose);
    data_ = std::make_unique<Data>(model_);
    q_ = v_ = a_ = Eigen::VectorXd::Zero(model_.nv);
  }

  const std::string & root() const override { return root_; }
  const std::vector<JointInfo> & joints() const override { return joints_; }

  FrameState frame(const Joints & q) override
  {
    q_ = q;
    FrameState state;
    state.jacobian = pinocchio::computeJointJacobians(model_, *data_, q_);
    const SE3 pose = data_->oMi[frame_.joint] * frame_.pose;
    state.pose.linear() = pose.rotation();
    state.pose.translation() = pose.translation();
    // Pinocchio's columns give the velocity of the point at the root's origin: v = v₀ + ω × p.
    for (auto column : state.jacobian.colwise()) {
      column.head<3>() += column.tail<3>().cross(pose.translation());
    }
    return state;
  }

  Joints torque(const Joints & q, const Joints & v, const Joints & a) override
  {
    q_ = q;
    v_ = v;
    a_ = a;
    Joints result = pinocchio::rnea(model_, *data_, q_, v_, a_);
    if (subtracts_) {
      v_.setZero();
      result -= pinocchio::rnea(robots_own_, *data_, q_, v_, v_);
    }
    return result;
  }

private:
  // NOLINTNEXTLINE(misc-no-recursion): a URDF is a tree.
  void add(const urdf::Link & link, const Place & place, const ArmDescription & arm, bool weighs)
  {
    if (weighs && link.inertial) {
      model_.appendBodyToJoint(place.joint, to_inertia(*link.inertial), place.pose);
      moving_mass_kg_ += place.joint > 0 ? link.inertial->mass : 0.0;
    }
    if (link.name == arm.frame_link) {
      frame_ = {place.joint, place.pose * SE3(Eigen::Matrix3d::Identity(), arm.frame_offset_m)};
    }
    if (link.name == arm.tool_link) {
      tool_ = place;
    }
    for (const auto & child : link.child_links) {
      const urdf::Joint & joint = *child->parent_joint;
      Place next{place.joint, place.pose * to_se3(joint.parent_to_joint_origin_transform)};
      if (
        joint.type != urdf::Joint::FIXED &&
        std::find(chain_.begin(), chain_.end(), joint.name) != chain_.end()) {
        next = {add_joint(joint, next), SE3::Identity()};
      }
      add(*child, next, arm, weighs && link.name != arm.tool_link);
    }
  }

  pinocchio::JointIndex add_joint(const urdf::Joint & joint, const Place & place)
  {
    const Eigen::Vector3d axis(joint.axis.x, joint.axis.y, joint.axis.z);
    const bool slides = joint.type == urdf::Joint::PRISMATIC;
    const bool turns = joint.type == urdf::Joint::REVOLUTE || joint.type == urdf::Joint::CONTINUOUS;
    if (joint.mimic || !(slides || turns) || axis.isZero()) {
      throw std::invalid_argument(
        "the joint '" + joint.name + "' has no single axis and position of its own");
    }
    joints_.push_back(describe(joint));
    using JointModel = Model::JointModel;
    const auto model = slides
                         ? JointModel(pinocchio::JointModelPrismaticUnaligned(axis.normalized()))
                         : JointModel(pinocchio::JointModelRevoluteUnaligned(axis.normalized()));
    return model_.addJoint(place.joint, model, place.pose, joint.name);
  }

  bool subtracts_;
  std::string root_;
  std::vector<std::string> chain_;
  std::vector<JointInfo> joints_;
  Place tool_, frame_;
  double moving_mass_kg_ = 0.0;
  Model model_, robots_own_;
  std::unique_ptr<Data> data_;
  Eigen::VectorXd q_, v_, a_;
};

}  // namespace

std::unique_ptr<ArmModel> make_pinocchio_arm(const ArmDescription & description)
{
  return std::make_unique<PinocchioArm>(description);
}

}  // namespace ft_payload_control::impedance
