package dev.granary.protocol.channel;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import io.grpc.BindableService;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.ServerCall;
import io.grpc.ServerCallExecutorSupplier;
import io.grpc.inprocess.InProcessServerBuilder;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Serves gRPC services at one address. Each call runs on a pooled thread, so handlers may block. */
public final class ServiceServer implements AutoCloseable {
    private static final int SHUTDOWN_SECONDS = 5;

    private static final Executor HANDLERS = Executors.newCachedThreadPool(new ThreadFactoryBuilder()
            .setNameFormat("granary-call-%d")
            .setDaemon(true)
            .build());

    private final Server server;
    private final Address address;

    private ServiceServer(Server server, Address address) {
        this.server = server;
        this.address = address;
    }

    /** Serves this process alone, under a name that no other server has. */
    public static ServiceServer inProcess(BindableService... services) {
        return start(
                new Address.InProcess(UUID.randomUUID().toString()), List.of(services), ServiceSecret::fromEnvironment);
    }

    /**
     * Returns once the services take calls.
     *
     * @param address port 0 takes a free port
     * @param secret what callers must share; asked for only if the address is a network's
     */
    public static ServiceServer start(Address address, List<BindableService> services, Supplier<ServiceSecret> secret) {
        try {
            ServerBuilder<?> builder = builder(address, services, secret);
            services.forEach(builder::addService);
            Server server = builder.build().start();
            return new ServiceServer(
                    server,
                    address instanceof Address.Network network
                            ? new Address.Network(network.host(), server.getPort())
                            : address);
        } catch (IOException failure) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "Cannot listen on " + address + ": the port is in use, or the host is not this machine",
                    failure);
        }
    }

    private static ServerBuilder<?> builder(
            Address address, List<BindableService> services, Supplier<ServiceSecret> secret) {
        if (address instanceof Address.Network network) {
            return MutualTls.server(network, secret.get())
                    .maxInboundMessageSize(Channels.MAX_MESSAGE_BYTES)
                    .flowControlWindow(Channels.FLOW_WINDOW_BYTES)
                    // Otherwise the calls of a caller that has stalled or vanished would keep their memory for hours.
                    .keepAliveTime(Channels.KEEP_ALIVE_SECONDS, TimeUnit.SECONDS)
                    .permitKeepAliveTime(Channels.KEEP_ALIVE_SECONDS / 2, TimeUnit.SECONDS);
        }
        List<Prompt> prompt = services.stream()
                .filter(Prompt.class::isInstance)
                .map(Prompt.class::cast)
                .toList();
        return InProcessServerBuilder.forName(((Address.InProcess) address).name())
                .directExecutor()
                .callExecutor(new ServerCallExecutorSupplier() {
                    @Override
                    public <Q, A> @Nullable Executor getExecutor(ServerCall<Q, A> call, Metadata headers) {
                        return prompt.stream().anyMatch(service -> service.answersAtOnce(call.getMethodDescriptor()))
                                ? null
                                : HANDLERS;
                    }
                });
    }

    /** Where it listens, as {@link Channels#to} takes it. */
    public String address() {
        return address.toString();
    }

    /** Takes no more calls, and waits for those under way to end. */
    public void drain(Duration patience) throws InterruptedException {
        server.shutdown().awaitTermination(patience.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Cancels the calls under way. */
    @Override
    public void close() {
        try {
            server.shutdownNow().awaitTermination(SHUTDOWN_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
