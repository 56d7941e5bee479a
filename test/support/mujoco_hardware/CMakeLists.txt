cmake_minimum_required(VERSION 3.16)
project(mujoco_hardware CXX)

find_package(ament_cmake REQUIRED)
find_package(hardware_interface REQUIRED)
find_package(pluginlib REQUIRED)
find_package(rclcpp REQUIRED)
find_package(rosgraph_msgs REQUIRED)

# MUJOCO_DIR is the folder of the Python package, which holds the headers and the library.
file(GLOB mujoco_library ${MUJOCO_DIR}/libmujoco.so*)
add_library(mujoco_hardware SHARED system.cpp)
target_compile_features(mujoco_hardware PRIVATE cxx_std_17)
target_include_directories(mujoco_hardware SYSTEM PRIVATE ${MUJOCO_DIR}/include)
target_link_libraries(mujoco_hardware PRIVATE
  hardware_interface::hardware_interface pluginlib::pluginlib rclcpp::rclcpp
  ${rosgraph_msgs_TARGETS} ${mujoco_library})
set_target_properties(mujoco_hardware PROPERTIES INSTALL_RPATH ${MUJOCO_DIR})

pluginlib_export_plugin_description_file(hardware_interface plugin.xml)
install(TARGETS mujoco_hardware DESTINATION lib)
ament_package()
