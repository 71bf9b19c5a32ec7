# The layers in rows, bottom up. A layer may use only those in rows below its own.
set(mavloom_layer_rows
  base
  "os wire"
  "dialect signing"
  "generator messages"
  "autopilot schedule"
  "log monitor route service"
  "export link"
  "analysis node"
  "preflight report sim"
  web
  "app browser")

# These are written as a user's program would be, on the public headers of other layers.
set(mavloom_layers_on_public_headers analysis export preflight report sim web app)

# These take frames and the time, and touch no file, socket or thread.
set(mavloom_layers_without_io autopilot schedule monitor route service)

# The one exception. It defines what the manual shows as service::open_folder_storage,
# service::make_file_store and service::read_plan_file. No protocol calls them.
set(mavloom_folder_with_io src/service/disk/)

set(mavloom_layers)
set(row_number 0)
foreach(row ${mavloom_layer_rows})
  separate_arguments(row)
  foreach(layer ${row})
    list(APPEND mavloom_layers ${layer})
    set(mavloom_row_of_${layer} ${row_number})
  endforeach()
  math(EXPR row_number "${row_number} + 1")
endforeach()
