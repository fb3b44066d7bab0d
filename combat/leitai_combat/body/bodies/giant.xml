<!-- A 1.93 m, 91 kg fighter with long limbs and broad shoulders. Its 28 hinges include wrists and
     a second bend in the back. Axes, angles and geoms follow the conventions of boxer.xml. -->
<mujoco model="giant">
  <default>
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
      <joint damping="42"/>
      <position kp="980" forcerange="-280 280"/>
    </default>
    <default class="spine_twist">
      <joint damping="24"/>
      <position kp="750" forcerange="-270 270"/>
    </default>
    <default class="neck">
      <joint damping="3"/>
      <position kp="90" forcerange="-45 45"/>
    </default>
    <default class="shoulder">
      <joint damping="5.4" armature=".02"/>
      <position kp="310" forcerange="-170 170"/>
    </default>
    <default class="shoulder_twist">
      <joint damping="3" armature=".02"/>
      <position kp="140" forcerange="-90 90"/>
    </default>
    <default class="elbow">
      <joint damping="2.4" armature=".015"/>
      <position kp="160" forcerange="-110 110"/>
    </default>
    <default class="wrist">
      <joint damping="2" armature=".015"/>
      <position kp="100" forcerange="-50 50"/>
    </default>
    <default class="hip">
      <joint damping="30.8"/>
      <position kp="700" forcerange="-280 280"/>
    </default>
    <default class="hip_twist">
      <joint damping="19.6"/>
      <position kp="420" forcerange="-140 140"/>
    </default>
    <default class="knee">
      <joint damping="28"/>
      <position kp="700" forcerange="-310 310"/>
    </default>
    <default class="ankle">
      <joint damping="25.2"/>
      <position kp="560" forcerange="-195 195"/>
    </default>
    <default class="ankle_roll">
      <joint damping="16.8"/>
      <position kp="350" forcerange="-85 85"/>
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
    <body name="pelvis" pos="0 0 1.11">
      <freejoint name="root"/>
      <geom name="pelvis" fromto="0 -.058 -.01 0 .058 -.01" size=".114" mass="12.3" material="kit"/>
      <geom class="muscle" pos="-.008 0 -.012" size=".127 .178 .135" material="kit"/>
      <geom class="muscle" pos="0 0 .068" size=".118 .156 .105" material="trim"/>
      <body name="abdomen" pos="0 0 .09">
        <joint name="spine_bend" class="spine" axis="0 1 0" range="-25 50"/>
        <joint name="spine_side" class="spine" axis="1 0 0" range="-30 30"/>
        <geom name="abdomen" class="hidden" fromto="0 -.043 .08 0 .043 .08" size=".114" mass="10.6"/>
        <geom class="muscle" pos="0 0 .095" size=".115 .16 .205"/>
        <body name="thorax" pos="0 0 .16">
          <joint name="spine_twist" class="spine_twist" axis="0 0 1" range="-50 70"/>
          <joint name="chest_bend" class="spine" axis="0 1 0" range="-15 20"/>
          <geom name="thorax" class="hidden" fromto="0 -.07 .136 0 .07 .136" size=".132" mass="19.5"/>
          <geom class="muscle" pos="0 0 .105" size=".13 .197 .184"/>
          <geom class="muscle" pos="-.013 0 .173" size=".11 .238 .103"/>
          <geom class="look" fromto="-.024 .023 .286 -.009 .174 .226" size=".046"/>
          <geom class="look" fromto="-.024 -.023 .286 -.009 -.174 .226" size=".046"/>
          <geom class="muscle" pos=".057 .07 .173" size=".068 .133 .084"/>
          <geom class="muscle" pos=".057 -.07 .173" size=".068 .133 .084"/>
          <body name="head" pos="0 0 .294">
            <joint name="neck_turn" class="neck" axis="0 0 1" range="-70 70"/>
            <joint name="neck_nod" class="neck" axis="0 1 0" range="-40 45"/>
            <geom name="neck" fromto="0 0 0 .005 0 .061" size=".053" mass="1.1"/>
            <geom name="head" class="hidden" fromto=".025 0 .138 .015 0 .173" size=".097" mass="4.6"/>
            <geom class="muscle" pos=".03 0 .148" size=".088 .077 .114"/>
            <geom class="muscle" pos=".008 0 .188" size=".1 .081 .082" euler="0 -35 0" material="hair"/>
            <geom class="muscle" pos=".05 0 .102" size=".058 .06 .067"/>
            <geom class="look" fromto=".107 0 .158 .116 0 .133" size=".01"/>
            <geom class="muscle" pos=".105 .031 .16" size=".007 .011 .006" material="hair"/>
            <geom class="muscle" pos=".105 -.031 .16" size=".007 .011 .006" material="hair"/>
            <geom class="muscle" pos=".104 .033 .177" size=".007 .02 .004" material="hair"/>
            <geom class="muscle" pos=".104 -.033 .177" size=".007 .02 .004" material="hair"/>
            <geom class="muscle" pos=".022 0 .141" size=".017 .088 .028"/>
          </body>
          <body name="left_upper_arm" pos="0 .22 .215">
            <joint name="left_shoulder_flex" class="shoulder" axis="0 -1 0" range="-50 160"/>
            <joint name="left_shoulder_out" class="shoulder" axis="1 0 0" range="-40 80"/>
            <joint name="left_shoulder_twist" class="shoulder_twist" axis="0 0 -1" range="-50 100"/>
            <geom name="left_upper_arm" fromto="0 0 -.023 0 0 -.328" size=".051" mass="2.8"/>
            <geom class="muscle" pos="0 -.002 -.033" size=".07 .066 .098"/>
            <geom class="muscle" pos=".002 0 -.17" size=".062 .055 .17"/>
            <body name="left_forearm" pos="0 0 -.351">
              <joint name="left_elbow" class="elbow" axis="0 -1 0" range="0 150"/>
              <geom name="left_forearm" class="hidden" fromto="0 0 0 0 0 -.281" size=".045" mass="1.6"/>
              <geom class="look" fromto="0 0 0 0 0 -.234" size=".038"/>
              <geom class="muscle" pos="0 0 -.099" size=".05 .048 .152"/>
              <geom class="look" type="cylinder" fromto="0 0 -.222 0 0 -.281" size=".047" material="trim"/>
              <body name="left_hand" pos="0 0 -.29">
                <joint name="left_wrist" class="wrist" axis="0 -1 0" range="-30 30"/>
                <geom name="left_hand" class="glove" pos="0 0 -.084" size=".072" mass=".85"/>
                <geom class="muscle" pos="0 0 -.059" size=".072 .068 .108" material="kit"/>
                <geom class="muscle" pos=".051 -.028 -.061" size=".03 .03 .061" material="kit"/>
              </body>
            </body>
          </body>
          <body name="right_upper_arm" pos="0 -.22 .215">
            <joint name="right_shoulder_flex" class="shoulder" axis="0 -1 0" range="-50 160"/>
            <joint name="right_shoulder_out" class="shoulder" axis="-1 0 0" range="-40 80"/>
            <joint name="right_shoulder_twist" class="shoulder_twist" axis="0 0 1" range="-50 100"/>
            <geom name="right_upper_arm" fromto="0 0 -.023 0 0 -.328" size=".051" mass="2.8"/>
            <geom class="muscle" pos="0 .002 -.033" size=".07 .066 .098"/>
            <geom class="muscle" pos=".002 0 -.17" size=".062 .055 .17"/>
            <body name="right_forearm" pos="0 0 -.351">
              <joint name="right_elbow" class="elbow" axis="0 -1 0" range="0 150"/>
              <geom name="right_forearm" class="hidden" fromto="0 0 0 0 0 -.281" size=".045" mass="1.6"/>
              <geom class="look" fromto="0 0 0 0 0 -.234" size=".038"/>
              <geom class="muscle" pos="0 0 -.099" size=".05 .048 .152"/>
              <geom class="look" type="cylinder" fromto="0 0 -.222 0 0 -.281" size=".047" material="trim"/>
              <body name="right_hand" pos="0 0 -.29">
                <joint name="right_wrist" class="wrist" axis="0 -1 0" range="-30 30"/>
                <geom name="right_hand" class="glove" pos="0 0 -.084" size=".072" mass=".85"/>
                <geom class="muscle" pos="0 0 -.059" size=".072 .068 .108" material="kit"/>
                <geom class="muscle" pos=".051 .028 -.061" size=".03 .03 .061" material="kit"/>
              </body>
            </body>
          </body>
        </body>
      </body>
      <body name="left_thigh" pos="0 .095 -.05">
        <joint name="left_hip_flex" class="hip" axis="0 -1 0" range="-35 125"/>
        <joint name="left_hip_out" class="hip" axis="1 0 0" range="-25 60"/>
        <joint name="left_hip_twist" class="hip_twist" axis="0 0 -1" range="-55 45"/>
        <geom name="left_thigh" class="hidden" fromto="0 0 -.057 0 0 -.448" size=".07" mass="10.4"/>
        <geom class="look" fromto="0 0 -.23 0 0 -.494" size=".05"/>
        <geom class="muscle" pos=".004 0 -.23" size=".083 .076 .316"/>
        <geom class="look" type="cylinder" fromto="0 0 0 .004 0 -.27" size=".088" material="kit"/>
        <geom class="look" type="sphere" size=".088" material="kit"/>
        <geom class="look" type="cylinder" fromto=".004 0 -.259 .004 0 -.282" size=".09" material="trim"/>
        <body name="left_shin" pos="0 0 -.494">
          <joint name="left_knee" class="knee" axis="0 1 0" range="0 145"/>
          <geom name="left_shin" class="hidden" fromto="0 0 -.023 0 0 -.414" size=".05" mass="4.5"/>
          <geom class="look" fromto="0 0 0 0 0 -.299" size=".043"/>
          <geom class="muscle" pos="-.015 0 -.144" size=".056 .055 .172"/>
          <geom class="look" type="cylinder" fromto="0 0 -.31 0 0 -.471" size=".045" material="boot"/>
          <geom class="look" type="cylinder" fromto="0 0 -.293 0 0 -.316" size=".047" material="trim"/>
          <body name="left_foot" pos="0 0 -.489">
            <joint name="left_ankle_flex" class="ankle" axis="0 -1 0" range="-50 45"/>
            <joint name="left_ankle_roll" class="ankle_roll" axis="1 0 0" range="-35 35"/>
            <geom name="left_foot" class="hidden" type="box" pos=".062 0 -.05" size=".14 .055 .025" mass="1.3"/>
            <geom class="look" fromto="-.007 0 -.005 -.025 0 -.033" size=".047" material="boot"/>
            <geom class="muscle" pos=".062 0 -.03" size=".129 .048 .04" euler="0 14 0" material="boot"/>
            <geom class="muscle" pos=".118 0 -.05" size=".087 .055 .026" material="boot"/>
            <geom class="look" fromto="-.034 0 -.041 .123 0 -.041" size=".038" material="boot"/>
          </body>
        </body>
      </body>
      <body name="right_thigh" pos="0 -.095 -.05">
        <joint name="right_hip_flex" class="hip" axis="0 -1 0" range="-35 125"/>
        <joint name="right_hip_out" class="hip" axis="-1 0 0" range="-25 60"/>
        <joint name="right_hip_twist" class="hip_twist" axis="0 0 1" range="-55 45"/>
        <geom name="right_thigh" class="hidden" fromto="0 0 -.057 0 0 -.448" size=".07" mass="10.4"/>
        <geom class="look" fromto="0 0 -.23 0 0 -.494" size=".05"/>
        <geom class="muscle" pos=".004 0 -.23" size=".083 .076 .316"/>
        <geom class="look" type="cylinder" fromto="0 0 0 .004 0 -.27" size=".088" material="kit"/>
        <geom class="look" type="sphere" size=".088" material="kit"/>
        <geom class="look" type="cylinder" fromto=".004 0 -.259 .004 0 -.282" size=".09" material="trim"/>
        <body name="right_shin" pos="0 0 -.494">
          <joint name="right_knee" class="knee" axis="0 1 0" range="0 145"/>
          <geom name="right_shin" class="hidden" fromto="0 0 -.023 0 0 -.414" size=".05" mass="4.5"/>
          <geom class="look" fromto="0 0 0 0 0 -.299" size=".043"/>
          <geom class="muscle" pos="-.015 0 -.144" size=".056 .055 .172"/>
          <geom class="look" type="cylinder" fromto="0 0 -.31 0 0 -.471" size=".045" material="boot"/>
          <geom class="look" type="cylinder" fromto="0 0 -.293 0 0 -.316" size=".047" material="trim"/>
          <body name="right_foot" pos="0 0 -.489">
            <joint name="right_ankle_flex" class="ankle" axis="0 -1 0" range="-50 45"/>
            <joint name="right_ankle_roll" class="ankle_roll" axis="-1 0 0" range="-35 35"/>
            <geom name="right_foot" class="hidden" type="box" pos=".062 0 -.05" size=".14 .055 .025" mass="1.3"/>
            <geom class="look" fromto="-.007 0 -.005 -.025 0 -.033" size=".047" material="boot"/>
            <geom class="muscle" pos=".062 0 -.03" size=".129 .048 .04" euler="0 14 0" material="boot"/>
            <geom class="muscle" pos=".118 0 -.05" size=".087 .055 .026" material="boot"/>
            <geom class="look" fromto="-.034 0 -.041 .123 0 -.041" size=".038" material="boot"/>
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
    <position name="chest_bend" joint="chest_bend" class="spine"/>
    <position name="neck_turn" joint="neck_turn" class="neck"/>
    <position name="neck_nod" joint="neck_nod" class="neck"/>
    <position name="left_shoulder_flex" joint="left_shoulder_flex" class="shoulder"/>
    <position name="left_shoulder_out" joint="left_shoulder_out" class="shoulder"/>
    <position name="left_shoulder_twist" joint="left_shoulder_twist" class="shoulder_twist"/>
    <position name="left_elbow" joint="left_elbow" class="elbow"/>
    <position name="left_wrist" joint="left_wrist" class="wrist"/>
    <position name="right_shoulder_flex" joint="right_shoulder_flex" class="shoulder"/>
    <position name="right_shoulder_out" joint="right_shoulder_out" class="shoulder"/>
    <position name="right_shoulder_twist" joint="right_shoulder_twist" class="shoulder_twist"/>
    <position name="right_elbow" joint="right_elbow" class="elbow"/>
    <position name="right_wrist" joint="right_wrist" class="wrist"/>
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
