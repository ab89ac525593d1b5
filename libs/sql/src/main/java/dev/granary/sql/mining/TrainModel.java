package dev.granary.sql.mining;

import dev.granary.model.catalog.ObjectName;
import dev.granary.sql.statement.Statement;

/** CREATE MINING MODEL. */
public record TrainModel(ObjectName name, boolean replace, Recipe recipe, String sql, TrainingQuery query)
        implements Statement {}
