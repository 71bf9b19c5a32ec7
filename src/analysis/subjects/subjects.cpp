#include "analysis/subjects/subjects.hpp"

#include "analysis/subjects/airspeed/airspeed.hpp"
#include "analysis/subjects/attitude/attitude.hpp"
#include "analysis/subjects/barometer/barometer.hpp"
#include "analysis/subjects/battery/battery.hpp"
#include "analysis/subjects/compass/compass.hpp"
#include "analysis/subjects/control/control.hpp"
#include "analysis/subjects/crash/crash.hpp"
#include "analysis/subjects/drive/drive.hpp"
#include "analysis/subjects/ending/ending.hpp"
#include "analysis/subjects/estimator/estimator.hpp"
#include "analysis/subjects/failsafe/failsafe.hpp"
#include "analysis/subjects/gps/gps.hpp"
#include "analysis/subjects/height/height.hpp"
#include "analysis/subjects/land_detector/land_detector.hpp"
#include "analysis/subjects/link/link.hpp"
#include "analysis/subjects/logging/logging.hpp"
#include "analysis/subjects/motors/motors.hpp"
#include "analysis/subjects/power/power.hpp"
#include "analysis/subjects/processor/processor.hpp"
#include "analysis/subjects/rc/rc.hpp"
#include "analysis/subjects/stall/stall.hpp"
#include "analysis/subjects/thrust/thrust.hpp"
#include "analysis/subjects/tuning/tuning.hpp"
#include "analysis/subjects/vibration/vibration.hpp"

namespace mavloom::analysis {

Subjects all_subjects() {
  // A subject comes after those whose computed signals it needs for its own: the motors need the
  // attitude's, and the thrust needs both. The crash completes the outcome of those before it.
  static constexpr const Subject* all[] = {
      &subjects::vibration::subject, &subjects::height::subject,
      &subjects::attitude::subject,  &subjects::barometer::subject,
      &subjects::estimator::subject, &subjects::airspeed::subject,
      &subjects::stall::subject,     &subjects::control::subject,
      &subjects::crash::subject,     &subjects::land_detector::subject,
      &subjects::motors::subject,    &subjects::tuning::subject,
      &subjects::thrust::subject,    &subjects::drive::subject,
      &subjects::compass::subject,   &subjects::gps::subject,
      &subjects::battery::subject,   &subjects::power::subject,
      &subjects::rc::subject,        &subjects::link::subject,
      &subjects::processor::subject, &subjects::failsafe::subject,
      &subjects::logging::subject,   &subjects::ending::subject,
  };
  return all;
}

}  // namespace mavloom::analysis
