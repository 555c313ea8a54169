-- How each run was made. For runs of format 1, the kind and the part are worked out from what they hold.
ALTER TABLE runs ADD COLUMN kind TEXT NOT NULL DEFAULT 'analysis';
ALTER TABLE runs ADD COLUMN configuration TEXT;
ALTER TABLE runs ADD COLUMN chosen_archs TEXT;
ALTER TABLE runs ADD COLUMN added_flags TEXT;
ALTER TABLE runs ADD COLUMN part TEXT;
ALTER TABLE runs ADD COLUMN figures_only INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN borrowed_commands INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN arguments TEXT;

UPDATE runs SET kind = CASE
  WHEN EXISTS (SELECT 1 FROM origins WHERE run = runs.id AND batch LIKE 'build of %') THEN 'recording'
  WHEN shard IS NULL AND EXISTS (SELECT 1 FROM origins WHERE run = runs.id AND shard IS NOT NULL) THEN 'merge'
  -- Only a binary gives targets without any step of a compiler.
  WHEN EXISTS (SELECT 1 FROM units JOIN targets USING (result) WHERE run = runs.id)
    AND NOT EXISTS (SELECT 1 FROM units JOIN steps USING (result) WHERE run = runs.id) THEN 'inspection'
  ELSE 'analysis' END;

-- A run is of a part of the project if a clean run of the same commit has more units.
CREATE TEMP TABLE run_sizes AS
SELECT id, "commit", dirty, (SELECT count(*) FROM units WHERE run = runs.id) AS units FROM runs WHERE kind <> 'inspection';
UPDATE runs SET part = (SELECT group_concat(file, ', ') FROM (SELECT DISTINCT file FROM units WHERE run = runs.id ORDER BY file))
WHERE kind = 'inspection' OR id IN (
  SELECT small.id FROM run_sizes small JOIN run_sizes large USING ("commit") WHERE NOT large.dirty AND large.units > small.units);
DROP TABLE run_sizes;

DROP VIEW run_list;
CREATE VIEW run_list AS
SELECT id AS run, label, "commit" AS git_commit, branch, dirty, complete, started_at, wall_ms, machine, jobs, kind,
       configuration, chosen_archs, added_flags, part
FROM runs;
