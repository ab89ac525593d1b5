package dev.granary.trino;

import io.trino.spi.NodeManager;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.transaction.IsolationLevel;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** One catalog, on one Trino node. It only reads. */
final class GranaryConnector implements Connector {
    /** What Trino passes between its nodes for a transaction. */
    public record Handle(UUID id) implements ConnectorTransactionHandle {}

    private final CatalogSettings settings;
    private final NodeManager nodes;
    private final TicketReader tickets;
    private final Map<ConnectorTransactionHandle, Snapshots> transactions = new ConcurrentHashMap<>();
    private final ExecutorService waiters = Executors.newCachedThreadPool(
            Thread.ofPlatform().daemon().name("granary-", 0).factory());

    GranaryConnector(CatalogSettings settings, NodeManager nodes) {
        this.settings = settings;
        this.nodes = nodes;
        tickets = new TicketReader(settings.ticketClient(), settings.cellPatience());
    }

    @Override
    public ConnectorTransactionHandle beginTransaction(IsolationLevel isolation, boolean readOnly, boolean autoCommit) {
        IsolationLevel.checkConnectorSupports(IsolationLevel.READ_COMMITTED, isolation);
        Handle handle = new Handle(UUID.randomUUID());
        transactions.put(handle, new Snapshots(settings, waiters));
        return handle;
    }

    @Override
    public ConnectorMetadata getMetadata(ConnectorSession session, ConnectorTransactionHandle transaction) {
        return new GranaryMetadata(snapshotsOf(transaction));
    }

    @Override
    public ConnectorSplitManager getSplitManager() {
        return new ConnectorSplitManager() {
            @Override
            public ConnectorSplitSource getSplits(
                    ConnectorTransactionHandle transaction,
                    ConnectorSession session,
                    ConnectorTableHandle table,
                    DynamicFilter dynamicFilter,
                    Constraint constraint) {
                return new SplitSource(
                        snapshotsOf(transaction).of(session),
                        (GranaryTable) table,
                        dynamicFilter,
                        settings.dynamicFilterWait(),
                        nodes.getCurrentNode().getHostAndPort(),
                        waiters);
            }
        };
    }

    @Override
    public ConnectorPageSourceProvider getPageSourceProvider() {
        return (transaction, session, given, table, wanted, dynamicFilter) -> {
            PageSource.Opener opener = (pagesOf, cancellation) -> given instanceof TicketSplit split
                    ? tickets.read(split.tickets(), pagesOf, cancellation)
                    : pagesOf.apply(snapshotsOf(transaction)
                            .of(session)
                            .client()
                            .read(((QuerySplit) given).sql(), cancellation));
            return new PageSource(opener, ((GranaryTable) table).columns(), wanted, waiters);
        };
    }

    @Override
    public void commit(ConnectorTransactionHandle transaction) {
        rollback(transaction);
    }

    @Override
    public void rollback(ConnectorTransactionHandle transaction) {
        Snapshots ended = transactions.remove(transaction);
        if (ended != null) {
            ended.close();
        }
    }

    @Override
    public void shutdown() {
        waiters.shutdownNow();
        tickets.close();
    }

    private Snapshots snapshotsOf(ConnectorTransactionHandle transaction) {
        return Optional.ofNullable(transactions.get(transaction)).orElseThrow(Snapshots::ended);
    }
}
