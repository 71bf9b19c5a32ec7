mavloom_layer(wire)
target_compile_options(mavloom_wire PRIVATE -fno-exceptions -fno-rtti)
