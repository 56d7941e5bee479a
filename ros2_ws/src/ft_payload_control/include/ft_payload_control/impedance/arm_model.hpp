#ifndef FT_PAYLOAD_CONTROL__IMPEDANCE__ARM_MODEL_HPP_
#define FT_PAYLOAD_CONTROL__IMPEDANCE__ARM_MODEL_HPP_

#include <Eigen/Geometry>
#include <string>
#include <vector>

namespace ft_payload_control::impedance
{

/// With a bound on their size, Eigen keeps vectors and matrices off the heap.
constexpr int kMaxJoints = 12;
using Joints = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, kMaxJoints, 1>;
using Jacobian = Eigen::Matrix<double, 6, Eigen::Dynamic, 0, 6, kMaxJoints>;
/// A twist or a wrench: the linear part, then the angular one.
using Vector6 = Eigen::Matrix<double, 6, 1>;

/// In rad and N·m, or for a sliding joint in m and N. A limit that does not exist is infinite.
struct JointInfo
{
  std::string name;
  double lower, upper, effort;
  bool continuous;  ///< Its position may jump by whole turns.
};

/// The controlled frame in the URDF's root. Its twist, along the root's axes, is `jacobian * v`.
struct FrameState
{
  Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
  Jacobian jacobian;
};

/// What the control law needs to know of an arm. Vectors are in the order of `joints()`.
class ArmModel
{
public:
  virtual ~ArmModel() = default;
  /// The name of the frame in which poses are given.
  virtual const std::string & root() const = 0;
  virtual const std::vector<JointInfo> & joints() const = 0;
  virtual FrameState frame(const Joints & q) = 0;
  /// M(q) a + C(q, v) v + g(q), less the gravity torque that the robot adds by itself.
  virtual Joints torque(const Joints & q, const Joints & v, const Joints & a) = 0;
};

}  // namespace ft_payload_control::impedance

#endif  // FT_PAYLOAD_CONTROL__IMPEDANCE__ARM_MODEL_HPP_
