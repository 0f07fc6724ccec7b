"""Limits, well above real use. Input past one is refused before it takes memory."""

MAX_FILE_MEGABYTES = 256
MAX_XML_MEGABYTES = 32
MAX_XML_DEPTH = 200
MAX_XML_INCLUDES = 1000
MAX_TRIANGLES = 5_000_000
MAX_TERRAIN_POINTS = 1025**2  # Of one height field.
MAX_MESH_NODES = 100_000  # Of a COLLADA file, with its instances written out.
MAX_XACRO_CALLS = 20_000
MAX_XACRO_SECONDS = 30
MAX_XACRO_MEGABYTES = 1024
MAX_KEYFRAMES = 1_000_000
MAX_BODIES = 10_000  # in one world
MAX_EXCLUDED_PAIRS = 1_000_000  # Of shapes, that an import adds.
MAX_WORLDS = 100_000
MAX_BODIES_IN_ALL_WORLDS = 1_000_000
# The single contacts that a run keeps for the player and the checks: so many for each body, within these bounds.
CONTACTS_A_BODY, CONTACTS_A_RUN = 2400, (2_000_000, 20_000_000)
MAX_STEPS = 10_000_000
MAX_BODY_STEPS = 50_000_000  # That are kept. `memory.py` says what they take.
MAX_CLOTH_CELLS = 500  # along one side
MAX_ELASTIC_POINTS = 100_000  # Of all cloth and soft bodies.
MAX_PARTICLES = 1_000_000  # Of all liquids.
MAX_ROD_SEGMENTS = 128
MAX_SOFT_MODULUS = 1e8  # Pa, for cloth and soft bodies.
MAX_SOFT_ITERATIONS = 2000  # For a soft body, in all substeps of one step.
NO_BOUND = 1e6  # Newton writes this, or more, for a joint's limit that is absent.
MAX_LOG_MEGABYTES = 32
MAX_FIT_STEPS = 100_000
MAX_FIT_PARAMETERS = 200
