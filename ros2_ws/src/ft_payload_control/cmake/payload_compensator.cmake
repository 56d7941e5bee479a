find_package(ft_payload_estimator REQUIRED)
find_package(std_srvs REQUIRED)
find_package(urdfdom REQUIRED)

generate_parameter_library(compensator_parameters src/compensator/parameters.yaml)
add_library(payload_compensator SHARED src/compensator/payload_compensator.cpp)
target_link_libraries(payload_compensator PRIVATE
  compensator_parameters
  ft_payload_estimator::compensation
  plugin_base
  urdfdom::urdfdom_model
  ${std_srvs_TARGETS})

pluginlib_export_plugin_description_file(controller_interface payload_compensator.xml)
install(TARGETS payload_compensator DESTINATION lib)
