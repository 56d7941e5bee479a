#include "ft_payload_control/impedance/settings.hpp"

#include <cmath>

#include "ft_payload_control/require.hpp"

namespace ft_payload_control::impedance
{
namespace
{

void check_spring(const std::string & name, const Joints & stiffness, const Joints & damping)
{
  require(
    stiffness.allFinite() && stiffness.minCoeff() >= 0,
    name + ".stiffness must be finite and not negative");
  require(
    damping.allFinite() && damping.minCoeff() >= 0,
    name + ".damping must be finite and not negative");
  require(
    (stiffness.array() == 0 || damping.array() > 0).all(),
    name + ".damping must be above 0 wherever " + name +
      ".stiffness is, because a spring without damping oscillates");
}

}  // namespace

Joints one_or_each(const std::string & name, const std::vector<double> & values, size_t count)
{
  require(
    values.size() == 1 || values.size() == count, name + " needs 1 or " + std::to_string(count) +
                                                    " values, not " +
                                                    std::to_string(values.size()));
  Joints result(count);
  for (size_t i = 0; i < count; ++i) {
    result[static_cast<Eigen::Index>(i)] = values[values.size() == 1 ? 0 : i];
  }
  require(result.allFinite(), name + " must be finite");
  return result;
}

Gains blend(const Gains & from, const Gains & to, double share)
{
  const double rest = 1 - share;
  return {
    rest * from.joint_stiffness + share * to.joint_stiffness,
    rest * from.joint_damping + share * to.joint_damping,
    rest * from.cartesian_stiffness + share * to.cartesian_stiffness,
    rest * from.cartesian_damping + share * to.cartesian_damping,
    rest * from.null_stiffness + share * to.null_stiffness,
    rest * from.null_damping + share * to.null_damping};
}

void check(const Gains & gains)
{
  const Gains & g = gains;
  check_spring("joint", g.joint_stiffness, g.joint_damping);
  check_spring("cartesian", g.cartesian_stiffness, g.cartesian_damping);
  check_spring(
    "null_space", Joints::Constant(1, g.null_stiffness), Joints::Constant(1, g.null_damping));
}

void check(const Settings & settings, const std::vector<JointInfo> & joints)
{
  const Settings & s = settings;
  for (Eigen::Index i = 0; i < s.max_torque.size(); ++i) {
    const JointInfo & joint = joints[static_cast<size_t>(i)];
    require(
      std::isfinite(s.max_torque[i]),
      "the URDF gives '" + joint.name + "' no effort limit: set limits.torque");
    require(
      !s.posture || ((*s.posture)[i] >= joint.lower && (*s.posture)[i] <= joint.upper),
      "null_space.posture is beyond the limits of '" + joint.name + "'");
  }
  require(s.max_torque.minCoeff() > 0, "limits.torque must be above 0");
  require(s.max_torque_rate.minCoeff() > 0, "limits.torque_rate must be above 0");
  check(s.gains);
  check_spring("hold", s.hold_stiffness, s.hold_damping);
  require(s.hold_stiffness.minCoeff() > 0, "hold.stiffness must be above 0");
}

}  // namespace ft_payload_control::impedance
