package dev.granary.coordinator.flight;

import dev.granary.coordinator.rest.StatementMetrics;
import dev.granary.coordinator.session.Session;
import dev.granary.coordinator.session.Sessions;
import dev.granary.coordinator.statement.StatementResult;
import dev.granary.coordinator.statement.StatementRunner;
import dev.granary.coordinator.statement.Statements;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.sql.parse.Script;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.parse.SqlText;
import dev.granary.sql.session.SessionSettings;
import dev.granary.sql.statement.Signature;
import io.grpc.Context;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Runs a client's statements: in one of its transactions, or else each call in a session that commits at its end. */
final class Calls {
    private static final int MAX_RUNNING = 256;
    private static final Pattern BEGIN = Pattern.compile("(?i)\\s*SET\\s+TRANSACTION\\s+READ\\s+WRITE\\s*");

    /** No savepoint of a user's has a quote in its name. */
    private static final String BATCH_START = "\"batch";

    /** Reads a result, and says how many rows it sent or changed. */
    interface Reader {
        long read(StatementResult result) throws IOException;
    }

    private final Sessions sessions;
    private final StatementRunner statements;
    private final StatementMetrics metrics;
    private final Semaphore places = new Semaphore(MAX_RUNNING);

    Calls(Sessions sessions, StatementRunner statements, StatementMetrics metrics) {
        this.sessions = sessions;
        this.statements = statements;
        this.metrics = metrics;
    }

    static SqlText single(String sql) {
        List<SqlText> script = Script.split(sql);
        if (script.size() != 1) {
            throw new GranaryException(
                    ErrorCode.INVALID_REQUEST, "A call takes one statement, but this one has " + script.size());
        }
        return script.get(0);
    }

    /** It is cancelled if the caller hangs up. */
    static Cancellation ofThisCall(Cancellation cancellation) {
        Context.current()
                .addListener(
                        context -> {
                            if (context.cancellationCause() != null) {
                                cancellation.cancel();
                            }
                        },
                        Runnable::run);
        return cancellation;
    }

    /** Works in the named transaction, or else in the one that SET TRANSACTION began, if any. */
    <T> T inSession(Client client, String transaction, Cancellation cancellation, Function<Session, T> work) {
        if (!places.tryAcquire()) {
            throw GranaryException.tryLater(
                    ErrorCode.UNAVAILABLE,
                    "The server is running " + MAX_RUNNING + " Flight calls",
                    Duration.ofSeconds(1));
        }
        String id = client.transactionOr(transaction);
        try (Sessions.Lease lease =
                id.isEmpty() ? sessions.single(client.caller) : sessions.resume(id, client.caller, cancellation)) {
            Session session = lease.session();
            SessionSettings before = client.settings;
            session.settings(before);
            session.lastNumbers().putAll(client.lastNumbers);
            session.activity().serve(cancellation);
            T result = work.apply(session);
            if (!lease.lasting()) {
                cancellation.throwIfCancelled();
                session.transaction().commit();
            }
            if (!session.settings().equals(before)) {
                client.settings = session.settings();
            }
            client.lastNumbers.putAll(session.lastNumbers());
            client.caller = session.caller();
            return result;
        } finally {
            places.release();
        }
    }

    long run(Session session, SqlText text, List<Datum> parameters, Cancellation cancellation, Reader reader) {
        try {
            return track(
                    session,
                    () -> statements.run(session, new Statements.Request(text, parameters, true, cancellation)),
                    reader);
        } catch (GranaryException failure) {
            throw text.locate(failure);
        }
    }

    long track(Session session, Supplier<StatementResult> start, Reader reader) {
        AtomicLong sent = new AtomicLong();
        return metrics.track(session.activity(), start, sent::get, result -> {
            long rows = reader.read(result);
            sent.set(result.rows().isPresent() ? rows : 0);
            return rows;
        });
    }

    /** Runs a statement once for each row of parameters, all or none, and counts the rows that it changed. */
    long update(
            Client client, String transaction, SqlText text, List<List<Datum>> parameters, Cancellation cancellation) {
        if (BEGIN.matcher(text.sql()).matches()) {
            if (transaction.isEmpty()) {
                beginUnnamed(client);
            }
            return 0;
        } else if (transaction.isEmpty()
                && !client.transaction.isEmpty()
                && (SqlParser.isCommit(text) || SqlParser.isRollback(text))) {
            String ending = client.transaction;
            client.transaction = "";
            end(client, ending, SqlParser.isCommit(text));
            return 0;
        }
        return inSession(
                client,
                transaction,
                cancellation,
                session -> parameters.size() == 1
                        ? run(session, text, parameters.get(0), cancellation, Calls::drain)
                        : runBatch(session, text, parameters, cancellation));
    }

    private long runBatch(Session session, SqlText text, List<List<Datum>> parameters, Cancellation cancellation) {
        session.transaction().savepoint(BATCH_START);
        try {
            return parameters.stream()
                    .mapToLong(row -> run(session, text, row, cancellation, Calls::drain))
                    .sum();
        } catch (RuntimeException failure) {
            if (session.transaction().hasWrites()) {
                session.transaction().rollbackTo(BATCH_START);
            }
            throw failure;
        }
    }

    /** gRPC reconnects without a word. A client that then looked new would go on to commit only the rest of its work. */
    private void beginUnnamed(Client client) {
        if (!Client.BY_OWN_TOKEN.get()) {
            throw new GranaryException(
                    ErrorCode.NOT_SUPPORTED,
                    "SET TRANSACTION needs the token that signing in with a password gives; otherwise use BeginTransaction");
        } else if (client.transaction.isEmpty()) {
            client.transaction = begin(client);
        }
    }

    Signature signatureOf(Client client, String transaction, SqlText text) {
        Cancellation cancellation = ofThisCall(new Cancellation());
        return BEGIN.matcher(text.sql()).matches()
                ? new Signature(List.of(), List.of(), List.of())
                : inSession(
                        client,
                        transaction,
                        cancellation,
                        session -> statements.signatureOf(session, text, cancellation));
    }

    /** The rows of a query that has few. */
    List<List<Datum>> list(String sql, Datum... parameters) {
        List<List<Datum>> rows = new ArrayList<>();
        Cancellation cancellation = ofThisCall(new Cancellation());
        try (Sessions.Lease lease = sessions.single(Client.current().caller)) {
            run(lease.session(), SqlText.of(sql), List.of(parameters), cancellation, result -> {
                ArrowReader reader = result.rows().orElseThrow();
                while (reader.loadNextBatch()) {
                    rows.addAll(ArrowInput.rowsOf(reader.getVectorSchemaRoot()));
                }
                return rows.size();
            });
        }
        return rows;
    }

    String begin(Client client) {
        String id = sessions.open(client.caller);
        client.transactions.add(id);
        return id;
    }

    void end(Client client, String transaction, boolean commit) {
        boolean committed = false;
        try {
            if (commit) {
                update(client, transaction, SqlText.of("COMMIT"), List.of(List.of()), new Cancellation());
                committed = true;
            }
        } finally {
            client.rollbacks.addAndGet(committed ? 0 : 1);
            client.transactions.remove(transaction);
            sessions.close(transaction, client.caller.user());
        }
    }

    /** The transaction that SET TRANSACTION began stays named, so that the client's next statement learns that it was lost. */
    void rollBackAll(Client client) {
        for (String transaction : client.transactions) {
            try {
                end(client, transaction, false);
            } catch (GranaryException alreadyGone) {
                // It was idle for too long, or was killed.
            }
        }
    }

    private static long drain(StatementResult result) throws IOException {
        Optional<ArrowReader> rows = result.rows();
        while (rows.isPresent() && rows.get().loadNextBatch()) {
            // A query that is run as an update has its rows dropped.
        }
        return result.rowsAffected();
    }
}
