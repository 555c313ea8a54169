-- The digest of a blob with the predictions that the run made for the unit's kernels. They are not among the facts,
-- since they also rest on the settings and on launches in other units.
ALTER TABLE units ADD COLUMN predictions TEXT;

-- Set once a run is predicted. Runs with the same key have the same predictions.
ALTER TABLE runs ADD COLUMN prediction_key TEXT;
