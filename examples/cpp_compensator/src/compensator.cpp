// Subscribes to `wrench` and `orientation` ([qx, qy, qz, qw]), and publishes `~/wrench`.
// Its parameters are the output of `ft-payload export CAL.yaml --to ros-params`.

#include <chrono>
#include <stdexcept>
#include <string>
#include <vector>

#include <ft_payload_estimator/compensation.hpp>
#include <geometry_msgs/msg/wrench_stamped.hpp>
#include <rclcpp/rclcpp.hpp>
#include <std_msgs/msg/float64_multi_array.hpp>

namespace ft = ft_payload_estimator;
using geometry_msgs::msg::WrenchStamped;
using std_msgs::msg::Float64MultiArray;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds orientation_timeout{250};

template <typename Matrix>
void load(rclcpp::Node & node, const std::string & name, Matrix & matrix)
{
  const auto values = node.declare_parameter<std::vector<double>>(name);
  if (static_cast<Eigen::Index>(values.size()) != matrix.size()) {
    throw std::invalid_argument(name + " needs " + std::to_string(matrix.size()) + " numbers");
  }
  matrix = Eigen::Map<const Matrix>(values.data());
}

ft::Calibration load_calibration(rclcpp::Node & node)
{
  const auto & given = node.get_node_parameters_interface()->get_parameter_overrides();
  if (given.count("payload.affine.load") == 0) {  // a file with the four rigid values only
    const auto mass = node.declare_parameter<double>("payload.mass");
    Eigen::Vector3d com, force_bias, torque_bias;
    load(node, "payload.com_sensor", com);
    load(node, "payload.force_bias", force_bias);
    load(node, "payload.torque_bias", torque_bias);
    return ft::Calibration::rigid(mass, com, force_bias, torque_bias);
  }
  ft::Calibration calibration;
  calibration.wxyz = node.declare_parameter<bool>("payload.affine.wxyz");
  calibration.inverted = node.declare_parameter<bool>("payload.affine.inverted");
  calibration.wrench_in_base = node.declare_parameter<bool>("payload.affine.wrench_in_base");
  load(node, "payload.affine.wrench_scale", calibration.wrench_scale);
  load(node, "payload.affine.frame_R_sensor", calibration.frame_R_sensor);
  load(node, "payload.affine.gravity_base", calibration.gravity_base);
  load(node, "payload.affine.load", calibration.load);
  load(node, "payload.affine.bias", calibration.bias);
  if (given.count("payload.affine.base_R_wrench") != 0) {
    load(node, "payload.affine.base_R_wrench", calibration.base_R_wrench);
  }
  return calibration;
}

void run(const rclcpp::Node::SharedPtr & node)
{
  const ft::Calibration calibration = load_calibration(*node);
  Eigen::Quaterniond orientation(0.0, 0.0, 0.0, 0.0);  // refused until the first one arrives
  Clock::time_point oriented_at;

  const auto output = node->create_publisher<WrenchStamped>("~/wrench", 10);
  const auto orientations = node->create_subscription<Float64MultiArray>(
    "orientation", rclcpp::SensorDataQoS(), [&](const Float64MultiArray & message) {
      if (const auto & q = message.data; q.size() >= 4) {
        orientation = Eigen::Quaterniond(q[3], q[0], q[1], q[2]);
        oriented_at = Clock::now();
      }
    });
  const auto wrenches = node->create_subscription<WrenchStamped>(
    "wrench", rclcpp::SensorDataQoS(), [&](WrenchStamped message) {
      auto & force = message.wrench.force;
      auto & torque = message.wrench.torque;
      ft::Wrench wrench;
      wrench << force.x, force.y, force.z, torque.x, torque.y, torque.z;
      if (
        Clock::now() - oriented_at < orientation_timeout &&
        ft::compensate(calibration, wrench, orientation, wrench) == ft::Status::ok) {
        force.set__x(wrench[0]).set__y(wrench[1]).set__z(wrench[2]);
        torque.set__x(wrench[3]).set__y(wrench[4]).set__z(wrench[5]);
        output->publish(message);
      }
    });
  rclcpp::spin(node);
}

int main(int argc, char ** argv)
{
  rclcpp::init(argc, argv);
  const auto node = rclcpp::Node::make_shared("cpp_compensator");
  int status = 0;
  try {
    run(node);
  } catch (const std::exception & error) {
    RCLCPP_FATAL(node->get_logger(), "%s", error.what());
    status = 2;
  }
  rclcpp::shutdown();
  return status;
}
