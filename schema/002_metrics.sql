-- The figures that have no column of their own, as a JSON object by their metrics' keys.
ALTER TABLE kernels ADD COLUMN figures TEXT NOT NULL DEFAULT '{}';

CREATE VIEW kernel_figures AS
SELECT u.run, u.file AS unit, u.variant, k.id AS kernel, k.name, k.arch, f.key AS metric, f.value
FROM units u JOIN kernels k ON k.result = u.result, json_each(k.figures) f;

-- Units from before have none of them. Their steps stay cached, so only the reading is done again.
DELETE FROM cached_units;
