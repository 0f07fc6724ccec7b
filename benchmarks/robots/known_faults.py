"""The findings that a careful run rightly keeps. These are model-labelled, from the files and from MuJoCo's runs."""

# By the end of a file's path, and the symptom.
FAULTS_OF_FILES = {
    ("fruitfly_v2/floor.xml", "ignored"): "It has air, whose drag matters to a fly.",
    ("suite/ball_in_cup.xml", "ignored"): "Its string is a spatial tendon between two moving bodies.",
    ("assets/rodent.xml", "tracking"): "Its head sags by the same 0.16 rad in MuJoCo.",
    ("fourier_right_hand.xml", "tracking"): "Its thumb's weight is too much for a kp of 2, in MuJoCo too.",
    ("alexander_v1.lowerBodyOnly.urdf", "escaped"): "It has no <collision> at all.",
    ("human.urdf", "escaped"): "It has no <collision> at all.",
    ("hand/manipulate_*.xml", "escaped"): "Its target is a free body that collides with nothing. Its task moves that.",
    ("testing/assets/arm.xml", "bad_inertia"): "The mass of a link of 27 cm would lie 1.5 m out.",
    ("baxter.urdf", "bad_inertia"): "Its fingertips have 0.01 kg·m² for 0.01 kg.",
    ("icub*.urdf", "bad_inertia"): "Its thighs have 2 kg and no inertia.",
    ("pr2.urdf", "bad_inertia"): "A camera has the moments 0.001, 0.001 and 0.01.",
    ("romeo_small.urdf", "bad_inertia"): "An elbow has one moment of four times the other two.",
    ("tiago*.urdf", "bad_inertia"): "Its finger links have 0.001 kg·m² for 0.05 kg.",
    ("tiago/robot.xml", "bad_inertia"): "Its head has 0.4 kg·m² for 0.6 kg.",
    ("ur5*_robot.urdf", "bad_inertia"): "Its last link has 0.034 kg·m² for 0.19 kg.",
    ("door_lock.xml", "bad_inertia"): "Its latch has 0.048 kg·m² for 0.1 kg.",
}
