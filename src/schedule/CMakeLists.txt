# Like wire, it has to fit a microcontroller.
mavloom_layer(schedule USES wire messages)
target_compile_options(mavloom_schedule PRIVATE -fno-exceptions -fno-rtti)
