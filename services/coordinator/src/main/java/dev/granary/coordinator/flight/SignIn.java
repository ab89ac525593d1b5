package dev.granary.coordinator.flight;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.collect.MapMaker;
import dev.granary.coordinator.auth.Authenticator;
import dev.granary.coordinator.auth.Caller;
import dev.granary.coordinator.auth.Origin;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import io.grpc.Attributes;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.ForwardingServerCall;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerTransportFilter;
import io.grpc.Status;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.arrow.flight.grpc.StatusUtils;
import org.jspecify.annotations.Nullable;

/** Lets no call through without a user. A password is answered with a token that stands for it on this coordinator. */
final class SignIn extends ServerTransportFilter implements ServerInterceptor {
    private static final Metadata.Key<String> AUTHORIZATION =
            Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
    private static final Attributes.Key<Connection> CONNECTION = Attributes.Key.create("granary.connection");
    private static final String TOKEN_PREFIX = "Bearer flight_";
    private static final Duration TOKEN_IDLE_LIFE = Duration.ofHours(12);
    private static final int MAX_TOKENS = 100_000;

    /** Without this, gRPC lets a stream have only 32 KiB on its way. */
    private static final int SEND_AHEAD_BYTES = 4 << 20;

    /** A proxy may share one among clients, even of one user. */
    private static final class Connection {
        /** Those that give their credentials with each call. */
        final Map<List<Object>, Client> byUser = new ConcurrentHashMap<>();

        /** Each is forgotten with its token. */
        final Set<Client> clients =
                Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());
    }

    private final Authenticator authenticator;
    private final Consumer<Client> onLeaving;
    private final Cache<String, Client> byToken = Caffeine.newBuilder()
            .expireAfterAccess(TOKEN_IDLE_LIFE)
            .maximumSize(MAX_TOKENS)
            .build();

    SignIn(Authenticator authenticator, Consumer<Client> onLeaving) {
        this.authenticator = authenticator;
        this.onLeaving = onLeaving;
    }

    @Override
    public Attributes transportReady(Attributes transport) {
        return transport.toBuilder().set(CONNECTION, new Connection()).build();
    }

    @Override
    public void transportTerminated(@Nullable Attributes transport) {
        Connection connection = transport == null ? null : transport.get(CONNECTION);
        if (connection != null) {
            connection.clients.forEach(onLeaving);
        }
    }

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        Connection connection = Objects.requireNonNull(call.getAttributes().get(CONNECTION));
        String authorization = Objects.requireNonNullElse(headers.get(AUTHORIZATION), "");
        Client client;
        try {
            client = authorization.startsWith(TOKEN_PREFIX)
                    ? byToken(authorization)
                    : byCredentials(authorization, connection, call);
        } catch (GranaryException refused) {
            call.close(StatusUtils.toGrpcStatus(Errors.of(refused).status()), new Metadata());
            return new ServerCall.Listener<>() {};
        }
        connection.clients.add(client);
        call.setOnReadyThreshold(SEND_AHEAD_BYTES);
        boolean byPassword =
                !authorization.startsWith(TOKEN_PREFIX) && client.caller.method() == Caller.Method.PASSWORD;
        return Contexts.interceptCall(
                Context.current()
                        .withValues(
                                Client.CURRENT, client, Client.BY_OWN_TOKEN, authorization.startsWith(TOKEN_PREFIX)),
                byPassword ? answering(call, tokenOf(client)) : call,
                headers,
                next);
    }

    private Client byToken(String authorization) {
        Client client = byToken.getIfPresent(authorization);
        if (client == null) {
            throw new GranaryException(
                    ErrorCode.NOT_AUTHENTICATED,
                    "This coordinator does not know the connection's token, or has restarted; connect again");
        }
        authenticator.rightsOf(client.caller);

        return client;
    }

    private Client byCredentials(String authorization, Connection connection, ServerCall<?, ?> call) {
        String address = call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR) instanceof InetSocketAddress peer
                ? peer.getAddress().getHostAddress()
                : "";
        Caller caller = authenticator.authenticate(authorization, new Origin(address, connection));
        if (call.getMethodDescriptor().getFullMethodName().endsWith("/Handshake")) {
            // Each sign-in has its own transaction and settings.
            return new Client(caller);
        }
        Client client = connection.byUser.computeIfAbsent(identityOf(caller), absent -> new Client(caller));
        client.caller = caller;
        return client;
    }

    /** So that a token of an old password never comes to stand for a new one. */
    private static List<Object> identityOf(Caller caller) {
        return List.of(caller.user(), caller.method(), caller.credential());
    }

    private String tokenOf(Client client) {
        String token = TOKEN_PREFIX + client.secret;
        byToken.put(token, client);
        return token;
    }

    /** A call that sends nothing has only trailers. */
    private static <Q, A> ServerCall<Q, A> answering(ServerCall<Q, A> call, String token) {
        return new ForwardingServerCall.SimpleForwardingServerCall<>(call) {
            @Override
            public void sendHeaders(Metadata headers) {
                headers.put(AUTHORIZATION, token);
                super.sendHeaders(headers);
            }

            @Override
            public void close(Status status, Metadata trailers) {
                trailers.put(AUTHORIZATION, token);
                super.close(status, trailers);
            }
        };
    }
}
