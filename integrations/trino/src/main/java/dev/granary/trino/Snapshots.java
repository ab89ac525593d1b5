package dev.granary.trino;

import dev.granary.client.SnapshotClient;
import dev.granary.model.catalog.TableDescription;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** The snapshots of a transaction's queries, one for each, which are taken when first needed. */
final class Snapshots {
    /** One query's snapshot, and what it has learned of its tables. */
    record OfQuery(SnapshotClient client, Map<SchemaTableName, TableDescription> described) {
        TableDescription describe(SchemaTableName name) {
            return described.computeIfAbsent(
                    name, absent -> client.describe(name.getSchemaName(), name.getTableName()));
        }
    }

    private final CatalogSettings settings;
    private final Executor releaser;
    private final Map<String, OfQuery> byQueryId = new HashMap<>();
    private boolean closed;

    Snapshots(CatalogSettings settings, Executor releaser) {
        this.settings = settings;
        this.releaser = releaser;
    }

    synchronized OfQuery of(ConnectorSession session) {
        if (closed) {
            throw ended();
        }
        return byQueryId.computeIfAbsent(
                session.getQueryId(),
                absent -> new OfQuery(
                        Errors.translating(() -> new SnapshotClient(settings.clientFor(session))),
                        new ConcurrentHashMap<>()));
    }

    synchronized void release(String queryId) {
        OfQuery snapshot = byQueryId.remove(queryId);
        if (snapshot != null) {
            releaser.execute(snapshot.client::close);
        }
    }

    synchronized void close() {
        closed = true;
        List.copyOf(byQueryId.keySet()).forEach(this::release);
    }

    static TrinoException ended() {
        return new TrinoException(StandardErrorCode.TRANSACTION_ALREADY_ABORTED, "The query's transaction has ended");
    }
}
