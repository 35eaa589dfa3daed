"""The wheel-leg chassis in MuJoCo, before a step whose edge lies along x = 0."""

import math

from forestnav_ros.whegs.chassis import Chassis

STEP_S = 0.005
WHEG_SHARE = 0.02
"""Of the whole mass, in each wheg."""
BELLY_FRICTION = 0.3
SERVO_SPAN, MOTOR_SPAN = 0.1, 0.2
"""The servo gives all its torque at this error in radians, and a motor at this share of its speed."""
SPIN_UP_S = 0.03
"""Of a motor with no load, which gives its rotor's inertia."""
FIELD = 100.0
AXLES, SIDES = ("rear", "middle", "front"), {"left": 1, "right": -1}
WHEGS = [f"{axle}_{side}" for axle in AXLES for side in SIDES]


def describe(chassis: Chassis) -> str:
    """The IMU is on the rear half. Parts meet the ground and the step, but not each other."""
    c, body_mass = chassis, chassis.mass * (1 - WHEG_SHARE * len(WHEGS))
    gain = c.motor_torque / (MOTOR_SPAN * c.speed / c.wheg_radius)
    motors = "".join(f'<velocity joint="{wheg}" kv="{gain}" {_limit(c.motor_torque)}/>' for wheg in WHEGS)
    return f"""<mujoco>
      <compiler angle="radian"/>
      <option timestep="{STEP_S}" integrator="implicitfast" cone="elliptic"/>
      <default><geom contype="1" conaffinity="0"/></default>
      <worldbody>
        <geom type="plane" size="0 0 1" contype="0" conaffinity="1"/>
        <body mocap="true">
          <geom type="box" size="{FIELD} {FIELD} 2" pos="{FIELD} 0 -2" contype="0" conaffinity="1"/>
        </body>
        <body name="rear">
          <freejoint/>
          <site name="imu" pos="{-c.rear_length / 2} 0 0"/>
          {_half(c, -c.rear_length, body_mass * c.rear_share)}
          {_axle(c, "rear", -c.rear_length)}
          {_axle(c, "middle", 0)}
          <body name="front">
            <joint name="back" axis="0 -1 0" {_drive(c.servo_torque, c.servo_rpm)}
                   range="{-math.radians(c.bend_deg)} {math.radians(c.bend_deg)}"/>
            {_half(c, c.front_length, body_mass * (1 - c.rear_share))}
            {_axle(c, "front", c.front_length)}
          </body>
        </body>
      </worldbody>
      <actuator><position joint="back" kp="{c.servo_torque / SERVO_SPAN}" {_limit(c.servo_torque)}/>{motors}</actuator>
      <sensor><gyro site="imu"/><accelerometer site="imu"/></sensor>
    </mujoco>"""


def _limit(torque: float) -> str:
    return f'forcerange="{-torque} {torque}"'


def _drive(torque: float, rpm: float) -> str:
    """With this damping, the torque that is left falls in a line from stall to no load, as a DC motor's does."""
    damping = torque / (rpm * math.tau / 60)
    return f'damping="{damping}" armature="{damping * SPIN_UP_S}"'


def _half(c: Chassis, reach: float, mass: float) -> str:
    """From the joint to a little past the axle at `reach`."""
    length = abs(reach) + c.wheg_radius / 4
    return f"""<geom type="box" size="{length / 2} {0.4 * c.track} {c.thickness / 2}" mass="{mass}"
      pos="{math.copysign(length / 2, reach)} 0 0" friction="{BELLY_FRICTION}" priority="1"/>"""


def _axle(c: Chassis, name: str, x: float) -> str:
    reach, mass = 0.9 * c.wheg_radius, c.mass * WHEG_SHARE / c.spokes
    spokes = "".join(
        f'<geom type="capsule" size="{c.wheg_radius - reach}" mass="{mass}" '
        f'fromto="0 0 0 {reach * math.sin(angle)} 0 {reach * math.cos(angle)}"/>'
        for angle in (math.tau * spoke / c.spokes for spoke in range(c.spokes))
    )
    return "".join(
        f"""<body name="{name}_{side}" pos="{x} {sign * c.track / 2} 0">
          <joint name="{name}_{side}" axis="0 1 0" {_drive(c.motor_torque, c.motor_rpm)}/>{spokes}
        </body>"""
        for side, sign in SIDES.items()
    )
