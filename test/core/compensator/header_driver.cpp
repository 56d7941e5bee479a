// Reads cases as rows of numbers, and prints a status and a wrench for each.
// It aborts if the header allocates.

#define EIGEN_NO_MALLOC
#include <ft_payload_estimator/compensation.hpp>

#include <cstdio>
#include <cstdlib>

namespace ft = ft_payload_estimator;

void * operator new(std::size_t) { std::abort(); }

double next()
{
  double value;
  if (std::scanf("%lf", &value) != 1)
    std::exit(0);
  return value;
}

template <typename Matrix>
Matrix read(Matrix matrix)
{
  for (int i = 0; i < matrix.size(); ++i)
    matrix.data()[i] = next();
  return matrix;
}

int main()
{
  for (;;) {
    ft::Calibration c;
    const int kind = static_cast<int>(next());  // 1: rigid; 2: in motion; 4: a tensor; 8: a load
    if (kind & 1) {
      const double mass = next();
      const Eigen::Vector3d com = read(c.gravity_base);
      const ft::Wrench bias = read(c.bias);
      c = ft::Calibration::rigid(mass, com, bias.head<3>(), bias.tail<3>());
    } else {
      c.wxyz = next() != 0.0;
      c.inverted = next() != 0.0;
      c.wrench_in_base = next() != 0.0;
      c.wrench_scale = read(c.wrench_scale);
      c.frame_R_sensor = read(c.frame_R_sensor);
      c.gravity_base = read(c.gravity_base);
      c.load = read(c.load);
      c.bias = read(c.bias);
      c.base_R_wrench = read(c.base_R_wrench);
    }
    ft::Wrench wrench = read(c.bias);
    const Eigen::Quaterniond q(read(Eigen::Vector4d::Zero().eval()));
    static_assert(noexcept(ft::compensate(c, wrench, q, wrench)), "it must not throw");
    ft::Motion m;
    if (kind & 2)
      m = {read(m.acceleration), read(m.acceleration), read(m.acceleration)};
    if (kind & 4) {
      const Eigen::Vector3d com = read(c.gravity_base);
      c.set_body(com, read(c.frame_R_sensor));
    }
    if (kind & 8)
      c.inertial_load = read(c.inertial_load);
    const ft::Status status =
      kind & 2 ? ft::compensate(c, wrench, q, m, wrench) : ft::compensate(c, wrench, q, wrench);
    std::printf("%d", static_cast<int>(status));
    for (int i = 0; i < 6; ++i)
      std::printf(" %.17g", wrench[i]);
    std::printf("\n");
  }
}
