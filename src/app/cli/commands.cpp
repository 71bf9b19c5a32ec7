#include "app/cli/command.hpp"

namespace mavloom::app {

// Each is defined in the file of its name.
std::unique_ptr<Command> make_reference();
std::unique_ptr<Command> make_route();
std::unique_ptr<Command> make_demo();
std::unique_ptr<Command> make_sim();
std::unique_ptr<Command> make_score();
std::unique_ptr<Command> make_inspect();
std::unique_ptr<Command> make_discover();
std::unique_ptr<Command> make_status();
std::unique_ptr<Command> make_fly_takeoff();
std::unique_ptr<Command> make_fly_goto();
std::unique_ptr<Command> make_fly_height();
std::unique_ptr<Command> make_fly_speed();
std::unique_ptr<Command> make_fly_hold();
std::unique_ptr<Command> make_fly_mission();
std::unique_ptr<Command> make_fly_return();
std::unique_ptr<Command> make_fly_land();
std::unique_ptr<Command> make_param_get();
std::unique_ptr<Command> make_param_set();
std::unique_ptr<Command> make_param_dump();
std::unique_ptr<Command> make_param_load();
std::unique_ptr<Command> make_param_diff();
std::unique_ptr<Command> make_param_describe();
std::unique_ptr<Command> make_param_metadata();
std::unique_ptr<Command> make_mission_upload();
std::unique_ptr<Command> make_mission_download();
std::unique_ptr<Command> make_mission_clear();
std::unique_ptr<Command> make_mission_set_current();
std::unique_ptr<Command> make_mission_watch();
std::unique_ptr<Command> make_mission_convert();
std::unique_ptr<Command> make_mission_verify();
std::unique_ptr<Command> make_check();
std::unique_ptr<Command> make_send_command();
std::unique_ptr<Command> make_calibrate();
std::unique_ptr<Command> make_motor_test();
std::unique_ptr<Command> make_reboot();
std::unique_ptr<Command> make_signing_setup();
std::unique_ptr<Command> make_signing_remove();
std::unique_ptr<Command> make_rate();
std::unique_ptr<Command> make_ftp_ls();
std::unique_ptr<Command> make_ftp_get();
std::unique_ptr<Command> make_ftp_put();
std::unique_ptr<Command> make_ftp_rm();
std::unique_ptr<Command> make_ftp_mkdir();
std::unique_ptr<Command> make_ftp_rmdir();
std::unique_ptr<Command> make_ftp_mv();
std::unique_ptr<Command> make_ftp_truncate();
std::unique_ptr<Command> make_ftp_crc();
std::unique_ptr<Command> make_ftp_reset();
std::unique_ptr<Command> make_logs_list();
std::unique_ptr<Command> make_logs_get();
std::unique_ptr<Command> make_logs_erase();
std::unique_ptr<Command> make_logs_stream();
std::unique_ptr<Command> make_shell();
std::unique_ptr<Command> make_tune();
std::unique_ptr<Command> make_timesync();
std::unique_ptr<Command> make_events();
std::unique_ptr<Command> make_rtcm();
std::unique_ptr<Command> make_drone_id();
std::unique_ptr<Command> make_budget();
std::unique_ptr<Command> make_vehicle();
std::unique_ptr<Command> make_radio();
std::unique_ptr<Command> make_log_summary();
std::unique_ptr<Command> make_log_dump();
std::unique_ptr<Command> make_log_export();
std::unique_ptr<Command> make_log_params();
std::unique_ptr<Command> make_log_messages();
std::unique_ptr<Command> make_log_cut();
std::unique_ptr<Command> make_log_at();
std::unique_ptr<Command> make_log_spectrum();
std::unique_ptr<Command> make_log_response();
std::unique_ptr<Command> make_doctor();
std::unique_ptr<Command> make_analyze();
std::unique_ptr<Command> make_view();

std::vector<CommandEntry> all_commands() {
  return {
      {"demo", "Watch a simulated flight go wrong, and see it explained", make_demo},
      {"route", "Route between links, and record them", make_route},
      {"inspect", "Show the messages, rates and radio of a link or a tlog", make_inspect},
      {"doctor", "Say why a link is slow or lossy, and how to mend it", make_doctor},
      {"discover", "List the components on a link, with versions and capabilities", make_discover},
      {"status", "Show each vehicle at a glance, once or live", make_status},
      {"check", "Say whether a vehicle is ready to fly", make_check},
      {"fly", "Fly a vehicle, and wait until it has done so", nullptr},
      {"fly takeoff", "Arm, and climb to a height", make_fly_takeoff},
      {"fly goto", "Go to a place", make_fly_goto},
      {"fly height", "Climb or descend", make_fly_height},
      {"fly speed", "Change the speed", make_fly_speed},
      {"fly hold", "Hover, circle or stop", make_fly_hold},
      {"fly mission", "Arm, and fly the stored mission", make_fly_mission},
      {"fly return", "Come home", make_fly_return},
      {"fly land", "Land", make_fly_land},
      {"param", "Read and change parameters", nullptr},
      {"param get", "Print one's value", make_param_get},
      {"param set", "Change one", make_param_set},
      {"param dump", "Print or save all", make_param_dump},
      {"param load", "Set those of a file, and list what did not take", make_param_load},
      {"param diff", "Compare a file with another, or with the vehicle", make_param_diff},
      {"param describe", "Say what one means, and which values it takes", make_param_describe},
      {"param metadata", "Keep ArduPilot's apm.pdef.xml, for descriptions and ranges",
       make_param_metadata},
      {"mission", "Use a mission, fence or rally points", nullptr},
      {"mission upload", "Send a file to a vehicle", make_mission_upload},
      {"mission download", "Print or save a vehicle's", make_mission_download},
      {"mission clear", "Empty a vehicle's", make_mission_clear},
      {"mission set-current", "Go on from an item", make_mission_set_current},
      {"mission watch", "Print each item as it is begun and reached", make_mission_watch},
      {"mission verify", "Check a file, and that a vehicle holds it", make_mission_verify},
      {"mission convert", "Write a file in another format", make_mission_convert},
      {"command", "Arm, disarm, change mode, or send any command", make_send_command},
      {"calibrate", "Calibrate a sensor, with instructions and progress", make_calibrate},
      {"motor-test", "Spin motors one at a time, after asking", make_motor_test},
      {"reboot", "Reboot the autopilot, and wait until it is back", make_reboot},
      {"signing", "Turn a vehicle's signing on or off", nullptr},
      {"signing setup", "Give it a key, and prove that it uses it", make_signing_setup},
      {"signing remove", "Take its key away, and prove that too", make_signing_remove},
      {"rate", "Get, set or measure message rates", make_rate},
      {"ftp", "Use a vehicle's files", nullptr},
      {"ftp ls", "List a folder", make_ftp_ls},
      {"ftp get", "Download a file or a folder", make_ftp_get},
      {"ftp put", "Upload a file or a folder", make_ftp_put},
      {"ftp rm", "Remove a file", make_ftp_rm},
      {"ftp mkdir", "Make a folder", make_ftp_mkdir},
      {"ftp rmdir", "Remove an empty folder", make_ftp_rmdir},
      {"ftp mv", "Rename a file or a folder", make_ftp_mv},
      {"ftp truncate", "Set a file's size", make_ftp_truncate},
      {"ftp crc", "Print a file's CRC32", make_ftp_crc},
      {"ftp reset", "Close files that a station left open", make_ftp_reset},
      {"logs", "Use the logs stored on a vehicle", nullptr},
      {"logs list", "List them", make_logs_list},
      {"logs get", "Download one, or all", make_logs_get},
      {"logs erase", "Erase all of them", make_logs_erase},
      {"logs stream", "Receive the log as it is written", make_logs_stream},
      {"shell", "Use a vehicle's shell", make_shell},
      {"tune", "Play a tune", make_tune},
      {"timesync", "Measure a vehicle's clock and the round trip", make_timesync},
      {"events", "Show a vehicle's events and status text", make_events},
      {"rtcm", "Send GPS corrections", make_rtcm},
      {"drone-id", "Show Open Drone ID reports, and send an identity", make_drone_id},
      {"budget", "Say whether streams fit a link, and at what rates they would", make_budget},
      {"vehicle", "Be the vehicle's end of links, as PX4's 'mavlink start' is", make_vehicle},
      {"radio", "Put a model of a SiK radio between two links", make_radio},
      {"log", "Read a flight log", nullptr},
      {"log summary", "Say what a log holds, and where it is damaged", make_log_summary},
      {"log dump", "Print records as text, JSON Lines or CSV", make_log_dump},
      {"log export", "Write a CSV a type, or the track as GPX or KML", make_log_export},
      {"log params", "Print a log's parameters as a parameter file", make_log_params},
      {"log messages", "Print what the vehicle said", make_log_messages},
      {"log cut", "Write a smaller log", make_log_cut},
      {"log at", "Show the bytes at an offset beside their fields", make_log_at},
      {"log spectrum", "Find vibration by frequency, and propose notch filters", make_log_spectrum},
      {"log response", "Measure the step response of the rate loops", make_log_response},
      {"sim", "Fly a simulated quadcopter, with or without a fault", make_sim},
      {"analyze", "Explain a flight from its log: what failed first, and why", make_analyze},
      {"score", "Score the analyser on simulated flights", make_score},
      {"view", "Browse a flight and its whole log", make_view},
      {"reference", "Print the manual page, or shell completion", make_reference},
  };
}

}  // namespace mavloom::app
