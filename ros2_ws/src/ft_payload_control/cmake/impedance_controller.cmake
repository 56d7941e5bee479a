find_package(pinocchio REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(urdfdom REQUIRED)

# The maths, which knows nothing of ROS.
add_library(impedance STATIC
  src/impedance/control_law.cpp
  src/impedance/pinocchio_arm.cpp
  src/impedance/settings.cpp)
set_target_properties(impedance PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(impedance PUBLIC include)
target_link_libraries(impedance PUBLIC Eigen3::Eigen PRIVATE pinocchio::pinocchio_headers urdfdom::urdfdom_model)

generate_parameter_library(impedance_parameters src/impedance/parameters.yaml)
add_library(impedance_controller SHARED src/impedance/impedance_controller.cpp)
target_link_libraries(impedance_controller PRIVATE
  impedance impedance_parameters plugin_base ${sensor_msgs_TARGETS})

pluginlib_export_plugin_description_file(controller_interface impedance_controller.xml)
install(TARGETS impedance_controller DESTINATION lib)
