package dev.granary.coordinator.flight;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterables;
import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.granary.coordinator.auth.Secrets;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.parse.SqlText;
import dev.granary.sql.statement.Signature;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.arrow.flight.CancelFlightInfoRequest;
import org.apache.arrow.flight.CancelStatus;
import org.apache.arrow.flight.CloseSessionRequest;
import org.apache.arrow.flight.CloseSessionResult;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightEndpoint;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightProducer.ServerStreamListener;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.PutResult;
import org.apache.arrow.flight.Result;
import org.apache.arrow.flight.SchemaResult;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.flight.sql.impl.FlightSql.ActionBeginTransactionRequest;
import org.apache.arrow.flight.sql.impl.FlightSql.ActionBeginTransactionResult;
import org.apache.arrow.flight.sql.impl.FlightSql.ActionClosePreparedStatementRequest;
import org.apache.arrow.flight.sql.impl.FlightSql.ActionCreatePreparedStatementRequest;
import org.apache.arrow.flight.sql.impl.FlightSql.ActionCreatePreparedStatementResult;
import org.apache.arrow.flight.sql.impl.FlightSql.ActionEndTransactionRequest;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandPreparedStatementQuery;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandPreparedStatementUpdate;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementIngest;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementQuery;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementUpdate;
import org.apache.arrow.flight.sql.impl.FlightSql.DoPutUpdateResult;
import org.apache.arrow.flight.sql.impl.FlightSql.TicketStatementQuery;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Flight SQL's statements and transactions. A query runs when its rows are asked for, and anything else at once. */
final class SqlProducer extends Browser {
    private static final Duration TICKET_LIFE = Duration.ofMinutes(10);
    private static final Duration PREPARED_IDLE_LIFE = Duration.ofHours(12);
    private static final int MAX_KEPT_CHARACTERS = 32_000_000;
    private static final int LEAST_WEIGHT = 1000;
    private static final List<List<Datum>> NO_PARAMETERS = List.of(List.of());

    /** A statement under a handle, which only its user can use. */
    private record Kept(
            String user,
            SqlText text,
            String transaction,
            List<SqlType> types,
            List<List<Datum>> parameters,
            Cancellation cancellation,
            LastBatch lastBatch) {
        Kept with(List<List<Datum>> given) {
            return new Kept(user, text, transaction, types, given, new Cancellation(), lastBatch);
        }

        int weight() {
            long values = parameters.stream()
                    .flatMap(List::stream)
                    .mapToLong(value -> value instanceof Datum.Text given
                            ? given.value().length()
                            : value instanceof Datum.Bytes bytes ? bytes.hex().length() : 20)
                    .sum();
            return (int) Math.min(Math.max(text.sql().length() + values, LEAST_WEIGHT), MAX_KEPT_CHARACTERS / 2);
        }
    }

    private final Ingest ingest;
    private final Executor threads;
    private final Cache<String, Kept> prepared = keptFor(PREPARED_IDLE_LIFE);
    private final Cache<String, Kept> waiting = keptFor(TICKET_LIFE);
    private final Map<String, Kept> running = new ConcurrentHashMap<>();

    SqlProducer(Calls calls, Ingest ingest, Executor threads, BufferAllocator allocator) {
        super(calls, allocator);
        this.ingest = ingest;
        this.threads = threads;
    }

    @Override
    public FlightInfo getFlightInfoStatement(
            CommandStatementQuery command, CallContext context, FlightDescriptor descriptor) {
        return Errors.translating(
                () -> ticketFor(kept(command.getQuery(), command.getTransactionId(), List.of()), descriptor));
    }

    @Override
    public FlightInfo getFlightInfoPreparedStatement(
            CommandPreparedStatementQuery command, CallContext context, FlightDescriptor descriptor) {
        return Errors.translating(() -> {
            Kept statement = prepared(command.getPreparedStatementHandle());
            return ticketFor(statement.with(statement.parameters), descriptor);
        });
    }

    @Override
    public SchemaResult getSchemaStatement(
            CommandStatementQuery command, CallContext context, FlightDescriptor descriptor) {
        return Errors.translating(() -> new SchemaResult(
                Fields.columns(signatureOf(kept(command.getQuery(), command.getTransactionId(), List.of())))));
    }

    @Override
    public SchemaResult getSchemaPreparedStatement(
            CommandPreparedStatementQuery command, CallContext context, FlightDescriptor descriptor) {
        return Errors.translating(
                () -> new SchemaResult(Fields.columns(signatureOf(prepared(command.getPreparedStatementHandle())))));
    }

    @Override
    public void getStreamStatement(TicketStatementQuery ticket, CallContext context, ServerStreamListener listener) {
        if (ticket.getStatementHandle().isEmpty()) {
            send(new Schema(List.of()), listener, List::of);
            return;
        }
        String handle = ticket.getStatementHandle().toStringUtf8();
        Kept query = Errors.translating(() -> own(waiting.getIfPresent(handle)));
        if (running.putIfAbsent(handle, query) != null) {
            throw Errors.of(unknownHandle());
        }
        waiting.invalidate(handle);
        Client client = Client.current();
        Cancellation cancellation = Calls.ofThisCall(query.cancellation);
        Streams streams = new Streams(listener);
        threads.execute(() -> {
            try {
                calls.inSession(
                        client,
                        query.transaction,
                        cancellation,
                        session -> calls.run(
                                session,
                                query.text,
                                query.parameters.get(0),
                                cancellation,
                                result -> streams.send(result, cancellation)));
                listener.completed();
            } catch (RuntimeException | Error failure) {
                listener.error(Errors.of(failure));
            } finally {
                running.remove(handle);
            }
        });
    }

    @Override
    public void cancelFlightInfo(
            CancelFlightInfoRequest request, CallContext context, StreamListener<CancelStatus> listener) {
        answer(listener, () -> {
            String handle = handleIn(request.getInfo());
            own(running.getOrDefault(handle, waiting.getIfPresent(handle)))
                    .cancellation
                    .cancel();
            return CancelStatus.CANCELLING;
        });
    }

    @Override
    public void createPreparedStatement(
            ActionCreatePreparedStatementRequest request, CallContext context, StreamListener<Result> listener) {
        answer(listener, () -> {
            Signature signature = signatureOf(kept(request.getQuery(), request.getTransactionId(), List.of()));
            String handle = Secrets.randomText();
            prepared.put(handle, kept(request.getQuery(), request.getTransactionId(), signature.parameters()));
            return new Result(Any.pack(ActionCreatePreparedStatementResult.newBuilder()
                            .setPreparedStatementHandle(ByteString.copyFromUtf8(handle))
                            .setDatasetSchema(ByteString.copyFrom(
                                    Fields.columns(signature).serializeAsMessage()))
                            .setParameterSchema(ByteString.copyFrom(
                                    Fields.parameters(signature).serializeAsMessage()))
                            .build())
                    .toByteArray());
        });
    }

    @Override
    public void closePreparedStatement(
            ActionClosePreparedStatementRequest request, CallContext context, StreamListener<Result> listener) {
        String user = Client.current().caller.user();
        prepared.asMap()
                .computeIfPresent(
                        request.getPreparedStatementHandle().toStringUtf8(),
                        (handle, kept) -> kept.user.equals(user) ? null : kept);
        listener.onCompleted();
    }

    @Override
    public Runnable acceptPutPreparedStatementQuery(
            CommandPreparedStatementQuery command,
            CallContext context,
            FlightStream stream,
            StreamListener<PutResult> listener) {
        return () -> finish(listener, () -> {
            Kept statement = prepared(command.getPreparedStatementHandle());
            prepared.put(
                    command.getPreparedStatementHandle().toStringUtf8(),
                    statement.with(ParameterRows.read(stream, statement.types)));
        });
    }

    @Override
    public Runnable acceptPutPreparedStatementUpdate(
            CommandPreparedStatementUpdate command,
            CallContext context,
            FlightStream stream,
            StreamListener<PutResult> listener) {
        return counting(listener, () -> {
            Kept statement = prepared(command.getPreparedStatementHandle());
            List<List<Datum>> rows = ParameterRows.read(stream, statement.types);
            return statement.lastBatch.runUnlessRepeated(rows, Client.current(), () -> update(statement.with(rows)));
        });
    }

    @Override
    public Runnable acceptPutStatement(
            CommandStatementUpdate command,
            CallContext context,
            FlightStream stream,
            StreamListener<PutResult> listener) {
        return counting(listener, () -> update(kept(command.getQuery(), command.getTransactionId(), List.of())));
    }

    @Override
    public Runnable acceptPutStatementBulkIngest(
            CommandStatementIngest command,
            CallContext context,
            FlightStream stream,
            StreamListener<PutResult> listener) {
        return counting(listener, () -> ingest.run(command, stream));
    }

    @Override
    public void beginTransaction(
            ActionBeginTransactionRequest request,
            CallContext context,
            StreamListener<ActionBeginTransactionResult> listener) {
        answer(
                listener,
                () -> ActionBeginTransactionResult.newBuilder()
                        .setTransactionId(ByteString.copyFromUtf8(calls.begin(Client.current())))
                        .build());
    }

    @Override
    public void endTransaction(
            ActionEndTransactionRequest request, CallContext context, StreamListener<Result> listener) {
        finish(
                listener,
                () -> calls.end(
                        Client.current(),
                        request.getTransactionId().toStringUtf8(),
                        request.getAction() == ActionEndTransactionRequest.EndTransaction.END_TRANSACTION_COMMIT));
    }

    @Override
    public void closeSession(
            CloseSessionRequest request, CallContext context, StreamListener<CloseSessionResult> listener) {
        answer(listener, () -> {
            calls.rollBackAll(Client.current());
            return new CloseSessionResult(CloseSessionResult.Status.CLOSED);
        });
    }

    /** It states no schema, since the scale of a bare NUMBER is known only once the query runs. */
    private FlightInfo ticketFor(Kept statement, FlightDescriptor descriptor) {
        String handle = "";
        if (!SqlParser.returnsRows(statement.text)) {
            update(statement);
        } else if (statement.parameters.size() != 1) {
            throw new GranaryException(ErrorCode.INVALID_REQUEST, "A query takes one row of parameters");
        } else {
            handle = Secrets.randomText();
            waiting.put(handle, statement);
        }
        TicketStatementQuery ticket = TicketStatementQuery.newBuilder()
                .setStatementHandle(ByteString.copyFromUtf8(handle))
                .build();
        return new FlightInfo(
                null,
                descriptor,
                List.of(new FlightEndpoint(new Ticket(Any.pack(ticket).toByteArray()))),
                -1,
                -1,
                true,
                IpcOption.DEFAULT);
    }

    private long update(Kept statement) {
        return calls.update(
                Client.current(),
                statement.transaction,
                statement.text,
                statement.parameters,
                Calls.ofThisCall(statement.cancellation));
    }

    private Signature signatureOf(Kept statement) {
        return calls.signatureOf(Client.current(), statement.transaction, statement.text);
    }

    private Kept prepared(ByteString handle) {
        return own(prepared.getIfPresent(handle.toStringUtf8()));
    }

    private Runnable counting(StreamListener<PutResult> listener, LongSupplier work) {
        return () -> finish(listener, () -> {
            byte[] count = DoPutUpdateResult.newBuilder()
                    .setRecordCount(work.getAsLong())
                    .build()
                    .toByteArray();
            try (ArrowBuf buffer = allocator.buffer(count.length)) {
                buffer.writeBytes(count);
                listener.onNext(PutResult.metadata(buffer));
            }
        });
    }

    private static Kept kept(String sql, ByteString transaction, List<SqlType> types) {
        return new Kept(
                Client.current().caller.user(),
                Calls.single(sql),
                transaction.toStringUtf8(),
                types,
                NO_PARAMETERS,
                new Cancellation(),
                new LastBatch());
    }

    private static Kept own(@Nullable Kept statement) {
        if (statement == null || !statement.user.equals(Client.current().caller.user())) {
            throw unknownHandle();
        }
        return statement;
    }

    private static GranaryException unknownHandle() {
        return new GranaryException(
                ErrorCode.SESSION_LOST,
                "The statement or ticket was used, closed or idle for too long, or is another coordinator's");
    }

    private static String handleIn(FlightInfo info) {
        try {
            return Any.parseFrom(Iterables.getOnlyElement(info.getEndpoints())
                            .getTicket()
                            .getBytes())
                    .unpack(TicketStatementQuery.class)
                    .getStatementHandle()
                    .toStringUtf8();
        } catch (InvalidProtocolBufferException | IllegalArgumentException | NoSuchElementException foreign) {
            throw unknownHandle();
        }
    }

    private static <T> void answer(StreamListener<T> listener, Supplier<T> answer) {
        finish(listener, () -> listener.onNext(answer.get()));
    }

    private static void finish(StreamListener<?> listener, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException | Error failure) {
            listener.onError(Errors.of(failure));
            return;
        }
        listener.onCompleted();
    }

    /** The JDBC driver leaves handles open, so this fills up. Guava then drops the longest unused, where Caffeine would drop new ones. */
    private static Cache<String, Kept> keptFor(Duration idle) {
        return CacheBuilder.newBuilder()
                .concurrencyLevel(1)
                .expireAfterAccess(idle)
                .maximumWeight(MAX_KEPT_CHARACTERS)
                .weigher((String handle, Kept kept) -> kept.weight())
                .build();
    }
}
