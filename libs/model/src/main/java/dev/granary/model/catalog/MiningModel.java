package dev.granary.model.catalog;

import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.mining.Algorithm;
import dev.granary.model.mining.Learned;
import java.util.Map;
import java.util.Optional;

/**
 * A trained model. It keeps no tie to the tables that it was trained on.
 *
 * @param id random, and new with each training
 * @param settings every one that applied, by its name in SQL
 * @param sql the query that gave the rows
 */
public record MiningModel(
        ObjectName name,
        long id,
        long createdMillis,
        Algorithm algorithm,
        Map<String, String> settings,
        String sql,
        Learned learned)
        implements CatalogObject {
    public static Optional<MiningModel> find(Snapshot snapshot, ObjectName name) {
        return snapshot.object(Namespace.RELATION, name, MiningModel.class);
    }

    public static GranaryException absent(ObjectName name) {
        return new GranaryException(ErrorCode.MINING_MODEL_NOT_FOUND, "Mining model " + name + " does not exist");
    }

    public MiningModel named(ObjectName newName) {
        return new MiningModel(newName, id, createdMillis, algorithm, settings, sql, learned);
    }

    @Override
    public Namespace namespace() {
        return Namespace.RELATION;
    }
}
