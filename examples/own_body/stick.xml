<!-- A plain figure with 18 hinges, no neck, and names of its own. x is forward and z up. -->
<mujoco model="stick">
  <default>
    <joint armature=".03" damping="20"/>
    <geom type="capsule" rgba=".75 .7 .55 1" condim="1" solref=".01 1"/>
    <position kp="500" forcerange="-180 180"/>
    <default class="arm">
      <joint damping="3"/>
      <position kp="140" forcerange="-80 80"/>
    </default>
  </default>
  <worldbody>
    <body name="hips" pos="0 0 .92">
      <freejoint/>
      <geom name="belly" fromto="0 0 0 0 0 .12" size=".12" mass="16"/>
      <body name="torso" pos="0 0 .18">
        <joint name="bow" axis="0 1 0" range="-25 45"/>
        <joint name="turn" axis="0 0 1" range="-60 60"/>
        <geom name="chest" fromto="0 -.06 .16 0 .06 .16" size=".12" mass="17"/>
        <geom name="throat" fromto="0 0 .29 0 0 .35" size=".05" mass="1"/>
        <geom name="skull" type="sphere" pos="0 0 .46" size=".1" mass="4"/>
        <body name="arm_l" pos="0 .22 .22">
          <joint name="raise_l" class="arm" axis="0 -1 0" range="-40 150"/>
          <joint name="spread_l" class="arm" axis="1 0 0" range="-40 80"/>
          <geom name="arm_l" fromto="0 0 0 0 0 -.28" size=".04" mass="2"/>
          <body name="forearm_l" pos="0 0 -.3">
            <joint name="elbow_l" class="arm" axis="0 -1 0" range="0 145"/>
            <geom name="forearm_l" fromto="0 0 0 0 0 -.24" size=".035" mass="1.2"/>
            <geom name="fist_l" type="sphere" pos="0 0 -.31" size=".065" mass=".7" rgba=".2 .2 .2 1"/>
          </body>
        </body>
        <body name="arm_r" pos="0 -.22 .22">
          <joint name="raise_r" class="arm" axis="0 -1 0" range="-40 150"/>
          <joint name="spread_r" class="arm" axis="-1 0 0" range="-40 80"/>
          <geom name="arm_r" fromto="0 0 0 0 0 -.28" size=".04" mass="2"/>
          <body name="forearm_r" pos="0 0 -.3">
            <joint name="elbow_r" class="arm" axis="0 -1 0" range="0 145"/>
            <geom name="forearm_r" fromto="0 0 0 0 0 -.24" size=".035" mass="1.2"/>
            <geom name="fist_r" type="sphere" pos="0 0 -.31" size=".065" mass=".7" rgba=".2 .2 .2 1"/>
          </body>
        </body>
      </body>
      <body name="thigh_l" pos="0 .11 -.05">
        <joint name="swing_l" axis="0 -1 0" range="-40 110"/>
        <joint name="straddle_l" axis="1 0 0" range="-25 50"/>
        <geom fromto="0 0 -.05 0 0 -.38" size=".06" mass="7"/>
        <body name="calf_l" pos="0 0 -.4">
          <joint name="knee_l" axis="0 1 0" range="0 140"/>
          <geom name="calf_l" fromto="0 0 0 0 0 -.35" size=".045" mass="3"/>
          <body name="sole_l" pos="0 0 -.4">
            <joint name="tip_l" axis="0 -1 0" range="-45 45"/>
            <joint name="roll_l" axis="1 0 0" range="-30 30"/>
            <geom name="sole_l" type="box" pos=".03 0 -.045" size=".14 .055 .025" mass="1"/>
          </body>
        </body>
      </body>
      <body name="thigh_r" pos="0 -.11 -.05">
        <joint name="swing_r" axis="0 -1 0" range="-40 110"/>
        <joint name="straddle_r" axis="-1 0 0" range="-25 50"/>
        <geom fromto="0 0 -.05 0 0 -.38" size=".06" mass="7"/>
        <body name="calf_r" pos="0 0 -.4">
          <joint name="knee_r" axis="0 1 0" range="0 140"/>
          <geom name="calf_r" fromto="0 0 0 0 0 -.35" size=".045" mass="3"/>
          <body name="sole_r" pos="0 0 -.4">
            <joint name="tip_r" axis="0 -1 0" range="-45 45"/>
            <joint name="roll_r" axis="-1 0 0" range="-30 30"/>
            <geom name="sole_r" type="box" pos=".03 0 -.045" size=".14 .055 .025" mass="1"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position joint="bow"/>
    <position joint="turn"/>
    <position joint="raise_l" class="arm"/> <position joint="raise_r" class="arm"/>
    <position joint="spread_l" class="arm"/> <position joint="spread_r" class="arm"/>
    <position joint="elbow_l" class="arm"/> <position joint="elbow_r" class="arm"/>
    <position joint="swing_l"/> <position joint="swing_r"/>
    <position joint="straddle_l"/> <position joint="straddle_r"/>
    <position joint="knee_l"/> <position joint="knee_r"/>
    <position joint="tip_l"/> <position joint="tip_r"/>
    <position joint="roll_l"/> <position joint="roll_r"/>
  </actuator>
</mujoco>
