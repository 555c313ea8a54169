-- The whole of a launch: its grid, its cluster and its arguments. The comments are in analyzer/model/facts.h.

ALTER TABLE kernels ADD COLUMN required_cluster TEXT NOT NULL DEFAULT '';
ALTER TABLE kernels ADD COLUMN max_cluster_blocks INTEGER;
ALTER TABLE kernels ADD COLUMN uses_dynamic_shared INTEGER;
ALTER TABLE kernels ADD COLUMN role_registers TEXT NOT NULL DEFAULT '';
ALTER TABLE kernels ADD COLUMN signature TEXT;
ALTER TABLE kernels ADD COLUMN alias TEXT;
ALTER TABLE kernels ADD COLUMN template_arguments TEXT;

ALTER TABLE launches ADD COLUMN grid_x INTEGER;
ALTER TABLE launches ADD COLUMN grid_y INTEGER;
ALTER TABLE launches ADD COLUMN grid_z INTEGER;
ALTER TABLE launches ADD COLUMN cluster_x INTEGER;
ALTER TABLE launches ADD COLUMN cluster_y INTEGER;
ALTER TABLE launches ADD COLUMN cluster_z INTEGER;
ALTER TABLE launches ADD COLUMN cooperative INTEGER NOT NULL DEFAULT 0;
ALTER TABLE launches ADD COLUMN uncertain INTEGER NOT NULL DEFAULT 0;
ALTER TABLE launches ADD COLUMN threads_at_most INTEGER;
ALTER TABLE launches ADD COLUMN shared_limit INTEGER;
ALTER TABLE launches ADD COLUMN before_opt_in INTEGER NOT NULL DEFAULT 0;
ALTER TABLE launches ADD COLUMN block_text TEXT;
ALTER TABLE launches ADD COLUMN shared_text TEXT;
ALTER TABLE launches ADD COLUMN arguments TEXT;
ALTER TABLE launches ADD COLUMN grid_formula TEXT;

ALTER TABLE opt_ins ADD COLUMN kind TEXT NOT NULL DEFAULT 'shared-memory';

CREATE TABLE parameters (
  result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  position INTEGER NOT NULL,
  signature TEXT NOT NULL,
  name TEXT NOT NULL,
  "offset" INTEGER NOT NULL,
  bytes INTEGER NOT NULL,
  kind TEXT NOT NULL,
  PRIMARY KEY (result, position)
) WITHOUT ROWID;
