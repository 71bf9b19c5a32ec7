#include "analysis/subjects/subjects.hpp"

#include "analysis/subjects/attitude/attitude.hpp"
#include "analysis/subjects/battery/battery.hpp"
#include "analysis/subjects/compass/compass.hpp"
#include "analysis/subjects/crash/crash.hpp"
#include "analysis/subjects/ending/ending.hpp"
#include "analysis/subjects/estimator/estimator.hpp"
#include "analysis/subjects/failsafe/failsafe.hpp"
#include "analysis/subjects/gps/gps.hpp"
#include "analysis/subjects/height/height.hpp"
#include "analysis/subjects/link/link.hpp"
#include "analysis/subjects/motors/motors.hpp"
#include "analysis/subjects/power/power.hpp"
#include "analysis/subjects/rc/rc.hpp"
#include "analysis/subjects/thrust/thrust.hpp"
#include "analysis/subjects/vibration/vibration.hpp"

namespace mavloom::analysis {

Subjects all_subjects() {
  // A subject comes after those whose computed signals it needs for its own: the motors need the
  // attitude's, and the thrust needs both.
  static constexpr const Subject* all[] = {
      &subjects::vibration::subject, &subjects::height::subject,   &subjects::attitude::subject,
      &subjects::crash::subject,     &subjects::motors::subject,   &subjects::thrust::subject,
      &subjects::estimator::subject, &subjects::compass::subject,  &subjects::gps::subject,
      &subjects::battery::subject,   &subjects::power::subject,    &subjects::rc::subject,
      &subjects::link::subject,      &subjects::failsafe::subject, &subjects::ending::subject,
  };
  return all;
}

}  // namespace mavloom::analysis
