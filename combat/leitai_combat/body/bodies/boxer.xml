<!-- A 1.78 m, 75 kg boxer with 25 hinges. x is forward, y left, z up; angles are in degrees.
     Left and right joints mirror each other, so one number means the same on both sides.
     Named geoms collide and carry the mass. Unnamed ones are only for the eye. -->
<mujoco model="boxer">
  <default>
    <!-- Damping sits on the joints: in the force-limited actuators it blows up at coarse steps. -->
    <joint armature=".03"/>
    <geom type="capsule" material="skin" condim="1" solref=".01 1"/>
    <default class="hidden">
      <geom group="3"/>
    </default>
    <default class="glove">
      <geom type="sphere" material="kit"/>
    </default>
    <default class="look">
      <geom contype="0" conaffinity="0" mass="0"/>
      <default class="muscle">
        <geom type="ellipsoid"/>
      </default>
    </default>
    <default class="spine">
      <joint damping="30"/>
      <position kp="700" forcerange="-200 200"/>
    </default>
    <default class="spine_twist">
      <joint damping="16"/>
      <position kp="500" forcerange="-180 180"/>
    </default>
    <default class="neck">
      <joint damping="2.7"/>
      <position kp="80" forcerange="-40 40"/>
    </default>
    <default class="shoulder">
      <joint damping="3.2" armature=".02"/>
      <position kp="180" forcerange="-100 100"/>
    </default>
    <default class="shoulder_twist">
      <joint damping="1.9" armature=".02"/>
      <position kp="90" forcerange="-55 55"/>
    </default>
    <default class="elbow">
      <joint damping="1.5" armature=".015"/>
      <position kp="100" forcerange="-70 70"/>
    </default>
    <default class="hip">
      <joint damping="22"/>
      <position kp="500" forcerange="-200 200"/>
    </default>
    <default class="hip_twist">
      <joint damping="14"/>
      <position kp="300" forcerange="-100 100"/>
    </default>
    <default class="knee">
      <joint damping="20"/>
      <position kp="500" forcerange="-220 220"/>
    </default>
    <default class="ankle">
      <joint damping="18"/>
      <position kp="400" forcerange="-140 140"/>
    </default>
    <default class="ankle_roll">
      <joint damping="12"/>
      <position kp="250" forcerange="-60 60"/>
    </default>
  </default>

  <asset>
    <material name="skin" rgba=".8 .58 .44 1" specular=".1"/>
    <material name="kit" rgba=".8 .1 .1 1" specular=".6"/>
    <material name="trim" rgba=".93 .93 .9 1" specular=".1"/>
    <material name="boot" rgba=".1 .1 .12 1" specular=".3"/>
    <material name="hair" rgba=".1 .07 .06 1" specular="0"/>
  </asset>

  <worldbody>
    <body name="pelvis" pos="0 0 .98">
      <freejoint name="root"/>
      <geom name="pelvis" fromto="0 -.055 -.01 0 .055 -.01" size=".11" mass="11" material="kit"/>
      <geom class="muscle" pos="-.008 0 -.012" size=".122 .168 .135" material="kit"/>
      <geom class="muscle" pos="0 0 .068" size=".113 .147 .105" material="trim"/>
      <body name="abdomen" pos="0 0 .09">
        <joint name="spine_bend" class="spine" axis="0 1 0" range="-25 50"/>
        <joint name="spine_side" class="spine" axis="1 0 0" range="-30 30"/>
        <geom name="abdomen" class="hidden" fromto="0 -.04 .08 0 .04 .08" size=".11" mass="9.5"/>
        <geom class="muscle" pos="0 0 .095" size=".111 .148 .205"/>
        <body name="thorax" pos="0 0 .16">
          <joint name="spine_twist" class="spine_twist" axis="0 0 1" range="-50 70"/>
          <geom name="thorax" class="hidden" fromto="0 -.06 .13 0 .06 .13" size=".12" mass="15"/>
          <geom class="muscle" pos="0 0 .1" size=".118 .17 .175"/>
          <geom class="muscle" pos="-.012 0 .165" size=".1 .205 .098"/>
          <geom class="look" fromto="-.022 .02 .272 -.008 .15 .215" size=".042"/>
          <geom class="look" fromto="-.022 -.02 .272 -.008 -.15 .215" size=".042"/>
          <geom class="muscle" pos=".052 .06 .165" size=".062 .115 .08"/>
          <geom class="muscle" pos=".052 -.06 .165" size=".062 .115 .08"/>
          <body name="head" pos="0 0 .28">
            <joint name="neck_turn" class="neck" axis="0 0 1" range="-70 70"/>
            <joint name="neck_nod" class="neck" axis="0 1 0" range="-40 45"/>
            <geom name="neck" fromto="0 0 0 .005 0 .06" size=".053" mass="1"/>
            <geom name="head" class="hidden" fromto=".025 0 .135 .015 0 .17" size=".097" mass="4.4"/>
            <geom class="muscle" pos=".03 0 .145" size=".088 .077 .112"/>
            <geom class="muscle" pos=".008 0 .184" size=".1 .081 .08" euler="0 -35 0" material="hair"/>
            <geom class="muscle" pos=".05 0 .1" size=".058 .06 .066"/>
            <geom class="look" fromto=".107 0 .155 .116 0 .13" size=".01"/>
            <geom class="muscle" pos=".105 .031 .157" size=".007 .011 .006" material="hair"/>
            <geom class="muscle" pos=".105 -.031 .157" size=".007 .011 .006" material="hair"/>
            <geom class="muscle" pos=".104 .033 .174" size=".007 .02 .004" material="hair"/>
            <geom class="muscle" pos=".104 -.033 .174" size=".007 .02 .004" material="hair"/>
            <geom class="muscle" pos=".022 0 .138" size=".017 .088 .027"/>
          </body>
          <body name="left_upper_arm" pos="0 0.19 .205">
            <joint name="left_shoulder_flex" class="shoulder" axis="0 -1 0" range="-50 160"/>
            <joint name="left_shoulder_out" class="shoulder" axis="1 0 0" range="-40 80"/>
            <joint name="left_shoulder_twist" class="shoulder_twist" axis="0 0 -1" range="-50 100"/>
            <geom name="left_upper_arm" fromto="0 0 -.02 0 0 -.28" size=".046" mass="2.1"/>
            <geom class="muscle" pos="0 -.002 -.028" size=".064 .06 .084"/>
            <geom class="muscle" pos=".002 0 -.145" size=".056 .05 .145"/>
            <body name="left_forearm" pos="0 0 -.3">
              <joint name="left_elbow" class="elbow" axis="0 -1 0" range="0 150"/>
              <geom name="left_forearm" class="hidden" fromto="0 0 0 0 0 -.24" size=".042" mass="1.2"/>
              <geom name="left_hand" class="glove" pos="0 0 -.32" size=".068" mass=".75"/>
              <geom class="look" fromto="0 0 0 0 0 -.2" size=".036"/>
              <geom class="muscle" pos="0 0 -.085" size=".047 .045 .13"/>
              <geom class="muscle" pos="0 0 -.298" size=".068 .064 .092" material="kit"/>
              <geom class="muscle" pos=".048 -.026 -.3" size=".028 .028 .052" material="kit"/>
              <geom class="look" type="cylinder" fromto="0 0 -.19 0 0 -.24" size=".044" material="trim"/>
            </body>
          </body>
          <body name="right_upper_arm" pos="0 -0.19 .205">
            <joint name="right_shoulder_flex" class="shoulder" axis="0 -1 0" range="-50 160"/>
            <joint name="right_shoulder_out" class="shoulder" axis="-1 0 0" range="-40 80"/>
            <joint name="right_shoulder_twist" class="shoulder_twist" axis="0 0 1" range="-50 100"/>
            <geom name="right_upper_arm" fromto="0 0 -.02 0 0 -.28" size=".046" mass="2.1"/>
            <geom class="muscle" pos="0 .002 -.028" size=".064 .06 .084"/>
            <geom class="muscle" pos=".002 0 -.145" size=".056 .05 .145"/>
            <body name="right_forearm" pos="0 0 -.3">
              <joint name="right_elbow" class="elbow" axis="0 -1 0" range="0 150"/>
              <geom name="right_forearm" class="hidden" fromto="0 0 0 0 0 -.24" size=".042" mass="1.2"/>
              <geom name="right_hand" class="glove" pos="0 0 -.32" size=".068" mass=".75"/>
              <geom class="look" fromto="0 0 0 0 0 -.2" size=".036"/>
              <geom class="muscle" pos="0 0 -.085" size=".047 .045 .13"/>
              <geom class="muscle" pos="0 0 -.298" size=".068 .064 .092" material="kit"/>
              <geom class="muscle" pos=".048 .026 -.3" size=".028 .028 .052" material="kit"/>
              <geom class="look" type="cylinder" fromto="0 0 -.19 0 0 -.24" size=".044" material="trim"/>
            </body>
          </body>
        </body>
      </body>
      <body name="left_thigh" pos="0 0.09 -.05">
        <joint name="left_hip_flex" class="hip" axis="0 -1 0" range="-35 125"/>
        <joint name="left_hip_out" class="hip" axis="1 0 0" range="-25 60"/>
        <joint name="left_hip_twist" class="hip_twist" axis="0 0 -1" range="-55 45"/>
        <geom name="left_thigh" class="hidden" fromto="0 0 -.05 0 0 -.39" size=".066" mass="8.2"/>
        <geom class="look" fromto="0 0 -.2 0 0 -.43" size=".047"/>
        <geom class="muscle" pos=".004 0 -.2" size=".078 .072 .275"/>
        <geom class="look" type="cylinder" fromto="0 0 0 .004 0 -.235" size=".083" material="kit"/>
        <geom class="look" type="sphere" size=".083" material="kit"/>
        <geom class="look" type="cylinder" fromto=".004 0 -.225 .004 0 -.245" size=".085" material="trim"/>
        <body name="left_shin" pos="0 0 -.43">
          <joint name="left_knee" class="knee" axis="0 1 0" range="0 145"/>
          <geom name="left_shin" class="hidden" fromto="0 0 -.02 0 0 -.36" size=".048" mass="3.6"/>
          <geom class="look" fromto="0 0 0 0 0 -.26" size=".041"/>
          <geom class="muscle" pos="-.014 0 -.125" size=".053 .052 .15"/>
          <geom class="look" type="cylinder" fromto="0 0 -.27 0 0 -.41" size=".043" material="boot"/>
          <geom class="look" type="cylinder" fromto="0 0 -.255 0 0 -.275" size=".045" material="trim"/>
          <body name="left_foot" pos="0 0 -.425">
            <joint name="left_ankle_flex" class="ankle" axis="0 -1 0" range="-50 45"/>
            <joint name="left_ankle_roll" class="ankle_roll" axis="1 0 0" range="-35 35"/>
            <geom name="left_foot" class="hidden" type="box" pos=".055 0 -.05" size=".125 .05 .025" mass="1.1"/>
            <geom class="look" fromto="-.006 0 -.005 -.022 0 -.033" size=".042" material="boot"/>
            <geom class="muscle" pos=".055 0 -.03" size=".115 .044 .04" euler="0 14 0" material="boot"/>
            <geom class="muscle" pos=".105 0 -.05" size=".078 .05 .026" material="boot"/>
            <geom class="look" fromto="-.03 0 -.041 .11 0 -.041" size=".034" material="boot"/>
          </body>
        </body>
      </body>
      <body name="right_thigh" pos="0 -0.09 -.05">
        <joint name="right_hip_flex" class="hip" axis="0 -1 0" range="-35 125"/>
        <joint name="right_hip_out" class="hip" axis="-1 0 0" range="-25 60"/>
        <joint name="right_hip_twist" class="hip_twist" axis="0 0 1" range="-55 45"/>
        <geom name="right_thigh" class="hidden" fromto="0 0 -.05 0 0 -.39" size=".066" mass="8.2"/>
        <geom class="look" fromto="0 0 -.2 0 0 -.43" size=".047"/>
        <geom class="muscle" pos=".004 0 -.2" size=".078 .072 .275"/>
        <geom class="look" type="cylinder" fromto="0 0 0 .004 0 -.235" size=".083" material="kit"/>
        <geom class="look" type="sphere" size=".083" material="kit"/>
        <geom class="look" type="cylinder" fromto=".004 0 -.225 .004 0 -.245" size=".085" material="trim"/>
        <body name="right_shin" pos="0 0 -.43">
          <joint name="right_knee" class="knee" axis="0 1 0" range="0 145"/>
          <geom name="right_shin" class="hidden" fromto="0 0 -.02 0 0 -.36" size=".048" mass="3.6"/>
          <geom class="look" fromto="0 0 0 0 0 -.26" size=".041"/>
          <geom class="muscle" pos="-.014 0 -.125" size=".053 .052 .15"/>
          <geom class="look" type="cylinder" fromto="0 0 -.27 0 0 -.41" size=".043" material="boot"/>
          <geom class="look" type="cylinder" fromto="0 0 -.255 0 0 -.275" size=".045" material="trim"/>
          <body name="right_foot" pos="0 0 -.425">
            <joint name="right_ankle_flex" class="ankle" axis="0 -1 0" range="-50 45"/>
            <joint name="right_ankle_roll" class="ankle_roll" axis="-1 0 0" range="-35 35"/>
            <geom name="right_foot" class="hidden" type="box" pos=".055 0 -.05" size=".125 .05 .025" mass="1.1"/>
            <geom class="look" fromto="-.006 0 -.005 -.022 0 -.033" size=".042" material="boot"/>
            <geom class="muscle" pos=".055 0 -.03" size=".115 .044 .04" euler="0 14 0" material="boot"/>
            <geom class="muscle" pos=".105 0 -.05" size=".078 .05 .026" material="boot"/>
            <geom class="look" fromto="-.03 0 -.041 .11 0 -.041" size=".034" material="boot"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>

  <contact>
    <exclude body1="pelvis" body2="thorax"/>
    <exclude body1="abdomen" body2="head"/>
    <exclude body1="abdomen" body2="left_thigh"/>
    <exclude body1="abdomen" body2="left_upper_arm"/>
    <exclude body1="head" body2="left_upper_arm"/>
    <exclude body1="abdomen" body2="right_thigh"/>
    <exclude body1="abdomen" body2="right_upper_arm"/>
    <exclude body1="head" body2="right_upper_arm"/>
  </contact>

  <actuator>
    <position name="spine_bend" joint="spine_bend" class="spine"/>
    <position name="spine_side" joint="spine_side" class="spine"/>
    <position name="spine_twist" joint="spine_twist" class="spine_twist"/>
    <position name="neck_turn" joint="neck_turn" class="neck"/>
    <position name="neck_nod" joint="neck_nod" class="neck"/>
    <position name="left_shoulder_flex" joint="left_shoulder_flex" class="shoulder"/>
    <position name="left_shoulder_out" joint="left_shoulder_out" class="shoulder"/>
    <position name="left_shoulder_twist" joint="left_shoulder_twist" class="shoulder_twist"/>
    <position name="left_elbow" joint="left_elbow" class="elbow"/>
    <position name="right_shoulder_flex" joint="right_shoulder_flex" class="shoulder"/>
    <position name="right_shoulder_out" joint="right_shoulder_out" class="shoulder"/>
    <position name="right_shoulder_twist" joint="right_shoulder_twist" class="shoulder_twist"/>
    <position name="right_elbow" joint="right_elbow" class="elbow"/>
    <position name="left_hip_flex" joint="left_hip_flex" class="hip"/>
    <position name="left_hip_out" joint="left_hip_out" class="hip"/>
    <position name="left_hip_twist" joint="left_hip_twist" class="hip_twist"/>
    <position name="left_knee" joint="left_knee" class="knee"/>
    <position name="left_ankle_flex" joint="left_ankle_flex" class="ankle"/>
    <position name="left_ankle_roll" joint="left_ankle_roll" class="ankle_roll"/>
    <position name="right_hip_flex" joint="right_hip_flex" class="hip"/>
    <position name="right_hip_out" joint="right_hip_out" class="hip"/>
    <position name="right_hip_twist" joint="right_hip_twist" class="hip_twist"/>
    <position name="right_knee" joint="right_knee" class="knee"/>
    <position name="right_ankle_flex" joint="right_ankle_flex" class="ankle"/>
    <position name="right_ankle_roll" joint="right_ankle_roll" class="ankle_roll"/>
  </actuator>
</mujoco>
