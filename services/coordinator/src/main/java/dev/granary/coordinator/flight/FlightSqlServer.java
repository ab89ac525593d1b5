package dev.granary.coordinator.flight;

import dev.granary.coordinator.auth.Authenticator;
import dev.granary.coordinator.load.TableWriter;
import dev.granary.coordinator.rest.StatementMetrics;
import dev.granary.coordinator.session.Sessions;
import dev.granary.coordinator.statement.RequestThreads;
import dev.granary.coordinator.statement.StatementRunner;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.protocol.channel.Address;
import dev.granary.protocol.channel.ServerKeys;
import io.grpc.Server;
import io.grpc.ServerInterceptors;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyServerBuilder;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.flight.FlightGrpcUtils;
import org.apache.arrow.flight.auth.ServerAuthHandler;
import org.apache.arrow.flight.grpc.ServerBackpressureThresholdInterceptor;
import org.apache.arrow.memory.BufferAllocator;

/** Serves Arrow Flight SQL, on a port of its own. */
public final class FlightSqlServer implements AutoCloseable {
    private static final int MAX_MESSAGE_BYTES = 256 << 20;
    /** With gRPC's own 32 KiB, each batch would wait until the one before it had left. */
    private static final int SEND_AHEAD_BYTES = 4 << 20;

    private static final int MAX_CALLS_PER_CONNECTION = 100;
    private static final Duration KEEP_ALIVE = Duration.ofMinutes(1);
    private static final Duration STOP_WAIT = Duration.ofSeconds(5);

    static {
        // Flight 18.3 reads without a copy through a method that this gRPC lacks.
        System.setProperty("arrow.flight.enable_zero_copy_read", "false");
    }

    /** The parts of a coordinator that it shares with the REST API. */
    public record Parts(
            Authenticator authenticator,
            Sessions sessions,
            StatementRunner statements,
            TableWriter writer,
            StatementMetrics metrics,
            BufferAllocator allocator) {}

    private final ExecutorService threads = Executors.newCachedThreadPool(new RequestThreads("granary-flight-"));
    private final Server server;

    @SuppressWarnings("deprecation") // Flight wants one of its old handlers, though SignIn does the work.
    public FlightSqlServer(Address.Network address, Optional<ServerKeys> keys, Parts parts) {
        Calls calls = new Calls(parts.sessions, parts.statements, parts.metrics);
        SqlProducer producer = new SqlProducer(
                calls,
                new Ingest(calls, parts.statements, parts.writer, parts.metrics, parts.allocator),
                threads,
                parts.allocator);
        SignIn signIn = new SignIn(parts.authenticator, client -> threads.execute(() -> calls.rollBackAll(client)));
        NettyServerBuilder builder = NettyServerBuilder.forAddress(
                        new InetSocketAddress(address.host(), address.port()))
                .executor(threads)
                .maxInboundMessageSize(MAX_MESSAGE_BYTES)
                .maxConcurrentCallsPerConnection(MAX_CALLS_PER_CONNECTION)
                .keepAliveTime(KEEP_ALIVE.toSeconds(), TimeUnit.SECONDS)
                .addTransportFilter(signIn)
                .addService(ServerInterceptors.intercept(
                        FlightGrpcUtils.createFlightService(
                                parts.allocator, producer, ServerAuthHandler.NO_OP, threads),
                        new ServerBackpressureThresholdInterceptor(SEND_AHEAD_BYTES),
                        signIn));
        try {
            if (keys.isPresent()) {
                builder.sslContext(GrpcSslContexts.configure(SslContextBuilder.forServer(keys.get()))
                        .build());
            }
            server = builder.build().start();
        } catch (IOException failure) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "Cannot serve Flight SQL on " + address + ": the port is in use, or the host is not this machine",
                    failure);
        }
    }

    @Override
    public void close() {
        try {
            if (!server.shutdown().awaitTermination(STOP_WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
                server.shutdownNow();
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
