-- The views at the end are the stable way to read a culens database; docs/database.md describes them.

-- Artifacts and source text, named by content and compressed with zstd.
CREATE TABLE blobs (
  digest TEXT PRIMARY KEY,
  size INTEGER NOT NULL,
  data BLOB NOT NULL
);

-- Facts: what compiling a unit established. Runs with the same facts share one result.
CREATE TABLE results (
  id INTEGER PRIMARY KEY,
  digest TEXT NOT NULL UNIQUE,
  kernel_count INTEGER NOT NULL,
  status TEXT NOT NULL,
  compiler TEXT NOT NULL,
  toolkit_version TEXT,
  host_compiler_version TEXT,
  fatbin TEXT,
  fallback TEXT,
  source_note TEXT,
  toolkit TEXT
);

CREATE TABLE steps (
  result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  position INTEGER NOT NULL,
  phase TEXT NOT NULL,
  arch TEXT,
  command TEXT NOT NULL,
  status TEXT NOT NULL,
  output_bytes INTEGER,
  "after" TEXT NOT NULL, -- Positions, divided by blanks.
  PRIMARY KEY (result, position)
);

CREATE TABLE targets (
  result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  position INTEGER NOT NULL,
  arch TEXT NOT NULL,
  virtual_arch TEXT NOT NULL,
  status TEXT NOT NULL,
  note TEXT,
  ptx TEXT,
  cubin TEXT,
  ptx_bytes INTEGER,
  cubin_bytes INTEGER,
  global_bytes INTEGER,
  constant_bytes INTEGER,
  device_debug INTEGER NOT NULL,
  fatbin INTEGER NOT NULL,
  packed_bytes INTEGER,
  linkage TEXT NOT NULL,
  linked_cubin TEXT,
  ir TEXT,
  ships_ptx INTEGER NOT NULL,
  PRIMARY KEY (result, position)
);

CREATE TABLE kernels (
  result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  position INTEGER NOT NULL,
  id TEXT NOT NULL,
  name TEXT NOT NULL,
  mangled TEXT NOT NULL,
  family TEXT NOT NULL,
  file TEXT,
  line INTEGER,
  end_line INTEGER,
  located_by TEXT,
  library INTEGER NOT NULL,
  use_file TEXT,
  use_line INTEGER,
  arch TEXT NOT NULL,
  target INTEGER NOT NULL,
  provisional INTEGER NOT NULL,
  registers INTEGER,
  spill_stores INTEGER,
  spill_loads INTEGER,
  stack_bytes INTEGER,
  cumulative_stack_bytes INTEGER,
  shared_bytes INTEGER,
  constant_bytes INTEGER,
  barriers INTEGER,
  code_bytes INTEGER,
  max_threads INTEGER,
  min_blocks INTEGER,
  required_threads INTEGER,
  unlinked_registers INTEGER,
  unlinked_stack_bytes INTEGER,
  unlinked_shared_bytes INTEGER,
  PRIMARY KEY (result, position)
);
CREATE INDEX kernels_by_id ON kernels (id);

CREATE TABLE functions (
  result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  position INTEGER NOT NULL,
  name TEXT NOT NULL,
  mangled TEXT NOT NULL,
  kernel TEXT,
  arch TEXT NOT NULL,
  target INTEGER NOT NULL,
  file TEXT,
  line INTEGER,
  spill_stores INTEGER,
  spill_loads INTEGER,
  stack_bytes INTEGER,
  code_bytes INTEGER,
  PRIMARY KEY (result, position)
);

CREATE TABLE diagnostics (
  result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  position INTEGER NOT NULL,
  severity TEXT NOT NULL,
  phase TEXT NOT NULL,
  arch TEXT,
  file TEXT,
  line INTEGER,
  "column" INTEGER,
  code TEXT,
  message TEXT NOT NULL,
  detail TEXT NOT NULL,
  PRIMARY KEY (result, position)
);

CREATE TABLE evidence (
  result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  position INTEGER NOT NULL,
  kind TEXT NOT NULL,
  kernel TEXT NOT NULL,
  target INTEGER NOT NULL,
  file TEXT,
  line INTEGER,
  instructions INTEGER NOT NULL,
  loop_depth INTEGER NOT NULL,
  text TEXT NOT NULL,
  PRIMARY KEY (result, position)
);

CREATE TABLE launches (
  result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  position INTEGER NOT NULL,
  kernel_name TEXT NOT NULL,
  file TEXT NOT NULL,
  line INTEGER NOT NULL,
  "column" INTEGER NOT NULL,
  block_x INTEGER,
  block_y INTEGER,
  block_z INTEGER,
  dynamic_shared INTEGER,
  conditional INTEGER NOT NULL,
  PRIMARY KEY (result, position)
);
CREATE INDEX launches_by_kernel ON launches (kernel_name);

CREATE TABLE opt_ins (
  result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  position INTEGER NOT NULL,
  kernel_name TEXT,
  bytes INTEGER,
  PRIMARY KEY (result, position)
);

CREATE TABLE suppressions (
  result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  position INTEGER NOT NULL,
  rule TEXT NOT NULL,
  file TEXT NOT NULL,
  first_line INTEGER NOT NULL,
  last_line INTEGER NOT NULL,
  PRIMARY KEY (result, position)
);

CREATE TABLE sources (
  result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  position INTEGER NOT NULL,
  file TEXT NOT NULL,
  text TEXT NOT NULL,
  PRIMARY KEY (result, position)
);

-- History. AUTOINCREMENT, so that the id of a deleted run never names another.
CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  label TEXT,
  "commit" TEXT,
  branch TEXT,
  dirty INTEGER,
  complete INTEGER NOT NULL,
  started_at TEXT NOT NULL,
  wall_ms REAL,
  root TEXT NOT NULL,
  machine TEXT NOT NULL,
  processor TEXT NOT NULL,
  jobs INTEGER NOT NULL,
  device_only INTEGER NOT NULL,
  culens_version TEXT NOT NULL,
  shard TEXT,
  settings TEXT NOT NULL
);

-- The analyses that a run is made of: one, or one for each shard. `uid` stays the same in every database that a run
-- is merged into. Shards with the same `batch` belong together, as do the recorded builds of one project.
CREATE TABLE origins (
  uid TEXT PRIMARY KEY,
  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  batch TEXT,
  shard TEXT
) WITHOUT ROWID;
CREATE INDEX origins_by_run ON origins (run);

-- A run's units are all entered when it starts. One without a result was never finished.
CREATE TABLE units (
  id INTEGER PRIMARY KEY,
  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  file TEXT NOT NULL,
  variant TEXT,
  result INTEGER REFERENCES results,
  cached INTEGER NOT NULL DEFAULT 0,
  reason TEXT,
  recipe TEXT, -- The digest of a blob that says how to compile the unit again.
  output TEXT, -- For a recorded build, the object file.
  machine TEXT, -- In a merged run, those of the unit's own shard.
  jobs INTEGER
);
CREATE INDEX units_by_run ON units (run);
CREATE INDEX units_by_file ON units (file);
CREATE INDEX units_by_result ON units (result);

-- Samples: what it cost that time, on that run's machine and job count.
CREATE TABLE samples (
  unit INTEGER NOT NULL REFERENCES units ON DELETE CASCADE,
  position INTEGER NOT NULL,
  step INTEGER NOT NULL,
  start_ms REAL NOT NULL,
  wall_ms REAL NOT NULL,
  cpu_ms REAL,
  peak_rss_bytes INTEGER,
  PRIMARY KEY (unit, position)
) WITHOUT ROWID;

CREATE TABLE kernel_times (
  unit INTEGER NOT NULL REFERENCES units ON DELETE CASCADE,
  position INTEGER NOT NULL,
  kernel TEXT NOT NULL,
  target INTEGER NOT NULL,
  ptxas_ms REAL NOT NULL,
  PRIMARY KEY (unit, position)
) WITHOUT ROWID;

CREATE TABLE front_end_costs (
  unit INTEGER NOT NULL REFERENCES units ON DELETE CASCADE,
  position INTEGER NOT NULL,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  times INTEGER NOT NULL,
  wall_ms REAL NOT NULL,
  PRIMARY KEY (unit, position)
) WITHOUT ROWID;

-- The cache. Emptying these three tables loses time and nothing else.
CREATE TABLE cached_units (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  key TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  manifest_digest TEXT NOT NULL,
  manifest_size INTEGER NOT NULL,
  manifest BLOB NOT NULL
);
CREATE INDEX cached_units_by_name ON cached_units (name);
CREATE INDEX cached_units_by_result ON cached_units (result);

CREATE TABLE cached_steps (
  key TEXT PRIMARY KEY,
  log TEXT NOT NULL, -- A digest.
  output_bytes INTEGER
) WITHOUT ROWID;

CREATE TABLE cached_outputs (
  step TEXT NOT NULL REFERENCES cached_steps ON DELETE CASCADE,
  name TEXT NOT NULL,
  digest TEXT NOT NULL,
  PRIMARY KEY (step, name)
) WITHOUT ROWID;

CREATE VIEW run_list AS
SELECT id AS run, label, "commit" AS git_commit, branch, dirty, complete, started_at, wall_ms, machine, jobs
FROM runs;

CREATE VIEW unit_results AS
SELECT u.run, u.file AS unit, u.variant, r.status, u.cached, r.toolkit_version, r.host_compiler_version
FROM units u LEFT JOIN results r ON r.id = u.result;

CREATE VIEW kernel_results AS
SELECT u.run, u.file AS unit, u.variant, k.id AS kernel, k.name, k.family, k.mangled, k.file, k.line, k.arch,
       k.provisional, k.registers, k.spill_stores, k.spill_loads, k.stack_bytes, k.shared_bytes, k.constant_bytes,
       k.barriers, k.code_bytes, k.max_threads, k.min_blocks
FROM units u JOIN kernels k ON k.result = u.result;

CREATE VIEW function_results AS
SELECT u.run, u.file AS unit, u.variant, f.name, f.mangled, f.kernel, f.file, f.line, f.arch, f.spill_stores,
       f.spill_loads, f.stack_bytes, f.code_bytes
FROM units u JOIN functions f ON f.result = u.result;

CREATE VIEW launch_sites AS
SELECT u.run, u.file AS unit, u.variant, l.kernel_name, l.file, l.line, l.block_x, l.block_y, l.block_z,
       l.dynamic_shared
FROM units u JOIN launches l ON l.result = u.result;

CREATE VIEW compiler_messages AS
SELECT u.run, u.file AS unit, u.variant, d.severity, d.phase, d.arch, d.file, d.line, d.message
FROM units u JOIN diagnostics d ON d.result = u.result;

CREATE VIEW phase_samples AS
SELECT u.run, u.file AS unit, u.variant, t.phase, t.arch, t.status, s.start_ms, s.wall_ms, s.cpu_ms,
       s.peak_rss_bytes, t.output_bytes, coalesce(u.machine, r.machine) AS machine, coalesce(u.jobs, r.jobs) AS jobs,
       t.command
FROM samples s
JOIN units u ON u.id = s.unit
JOIN runs r ON r.id = u.run
JOIN steps t ON t.result = u.result AND t.position = s.step;
