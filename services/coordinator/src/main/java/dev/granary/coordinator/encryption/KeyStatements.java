package dev.granary.coordinator.encryption;

import dev.granary.coordinator.statement.Features;
import dev.granary.coordinator.statement.Results;
import dev.granary.model.catalog.DatabaseLink;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.encryption.Encryption;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.ObjectChange;
import dev.granary.model.redo.SchemaChange;
import dev.granary.model.redo.TablespaceChange;
import dev.granary.sql.schema.AlterSchema;
import dev.granary.sql.statement.SetKey;
import dev.granary.sql.statement.Statement;
import java.util.List;

/** Carries out SET KEY, and sees that DDL has the key that it needs. */
public final class KeyStatements {
    private final WarehouseKeys keys;

    private KeyStatements(WarehouseKeys keys) {
        this.keys = keys;
    }

    public static void addTo(Features features, WarehouseKeys keys) {
        features.use(keys, new KeyStatements(keys)::prepare);
        features.statement(SetKey.class, (statement, execution) -> {
            execution.define(List.of(keys.rotation(execution.refreshed().state().snapshot(), statement.forced())));
            return Results.NOTHING;
        });
    }

    private Statement prepare(Statement statement, Snapshot snapshot) {
        if (statement instanceof Statement.Define define) {
            requireKeyFor(define.changes(), snapshot);
            return new Statement.Define(
                    define.changes().stream().map(this::sealed).toList());
        } else if (statement instanceof AlterSchema alter) {
            requireKeyFor(alter.changes(), snapshot);
        }
        return statement;
    }

    /** Otherwise the lack of one would show only at the first row. */
    private void requireKeyFor(List<Change> changes, Snapshot snapshot) {
        if (changes.stream().anyMatch(change -> beginsEncryption(change, snapshot))) {
            keys.current();
        }
    }

    private static boolean beginsEncryption(Change change, Snapshot snapshot) {
        if (change instanceof SchemaChange.Redefine altered) {
            Table old = snapshot.tables().get(altered.tableId());
            return Encryption.isOfColumn(altered.columns())
                    && (old == null || !Encryption.isOfColumn(old.definition().columns()));
        }
        return (change instanceof TablespaceChange.CreateTablespace space
                        && space.tablespace().encryption() != null)
                || (change instanceof Change.CreateTable table
                        && Encryption.isOfColumn(table.definition().columns()));
    }

    private Change sealed(Change change) {
        return keys.hasMasterKey()
                        && change instanceof ObjectChange.PutObject put
                        && put.object() instanceof DatabaseLink link
                ? new ObjectChange.PutObject(link.withPassword("", keys.seal(link.password())), put.replace())
                : change;
    }
}
