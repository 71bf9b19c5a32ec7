"""Takes off, flies 30 m north, and lands: python fly.py udpin:0.0.0.0:14550"""

import sys

import mavloom

with mavloom.connect(sys.argv[1]) as drone:
    home = drone.wait_until(lambda now: now.home and now.estimator == "good", timeout=120).home
    assert home is not None
    print(drone.arm())
    try:
        print(drone.takeoff(10))
        print(drone.go_to(home.latitude_deg + 30 / 111_320, home.longitude_deg))
    finally:
        print(drone.land())
