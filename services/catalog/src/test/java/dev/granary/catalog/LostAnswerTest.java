package dev.granary.catalog;

import static dev.granary.catalog.RunningCatalog.append;
import static dev.granary.catalog.RunningCatalog.commitOf;
import static dev.granary.catalog.RunningCatalog.createTable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.redo.Commit;
import dev.granary.protocol.catalog.CatalogClient;
import dev.granary.protocol.channel.RestartWait;
import dev.granary.protocol.wire.CatalogServiceGrpc;
import dev.granary.protocol.wire.CommitRequest;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LostAnswerTest {
    private RunningCatalog catalog;

    @BeforeEach
    void start(@TempDir Path folder) {
        catalog = new RunningCatalog(folder);
        catalog.join("cell-1");
        catalog.client.commit(commitOf(createTable(1, "T")));
    }

    @AfterEach
    void stop() {
        catalog.close();
    }

    @Test
    void aCommitThatLandedIsReportedAsDone() {
        clientWhoseCommitsBreak(this::deliver).commit(append(1, "aa", "cell-1"));

        assertThat(catalog.log.state().snapshot().scn()).isEqualTo(2);
    }

    @Test
    void aClientThatWaitsForARestartSendsItsCommitAgainUntilOneLands() {
        List<CommitRequest> sent = new ArrayList<>();
        CatalogClient client = new CatalogClient(
                channelWhoseCommitsBreak(request -> {
                    sent.add(request);
                    if (sent.size() == 1) {
                        catalog.restart();
                    } else {
                        deliver(request);
                    }
                }),
                new RestartWait(Duration.ofMinutes(1)));

        client.commit(append(1, "aa", "cell-1"));

        assertThat(sent).hasSize(2);
        deliver(sent.get(0));
        assertThat(catalog.log.state().snapshot().scn()).isEqualTo(2);
    }

    @Test
    void aDelayedAttemptCannotLandButARetryOfItsIdCan() {
        Commit commit = append(1, "aa", "cell-1");
        List<CommitRequest> delayed = new ArrayList<>();

        assertThatThrownBy(() -> clientWhoseCommitsBreak(delayed::add).commit(commit))
                .hasFieldOrPropertyWithValue("code", ErrorCode.UNAVAILABLE)
                .hasMessage("The catalog cannot be reached; nothing was committed");
        catalog.restart();
        assertThatThrownBy(() -> deliver(delayed.get(0))).isInstanceOf(StatusRuntimeException.class);
        assertThat(catalog.client.receiptOf(commit.id())).isEmpty();

        catalog.client.commit(commit);
        assertThat(catalog.client.receiptOf(commit.id())).isPresent();
    }

    @Test
    void theOutcomeIsUnknownWhileTheCatalogStaysAway() {
        CatalogClient client = clientWhoseCommitsBreak(
                request -> {
                    deliver(request);
                    catalog.stop();
                },
                Duration.ofSeconds(2));

        assertThatThrownBy(() -> client.commit(append(1, "aa", "cell-1")))
                .hasFieldOrPropertyWithValue("code", ErrorCode.COMMIT_UNKNOWN);

        catalog.start();
        assertThat(catalog.client.receiptOf("append aa")).isPresent();
    }

    @Test
    void theOutcomeIsLearnedFromARestartedCatalog() {
        List<CompletableFuture<Void>> restart = new ArrayList<>();
        Consumer<CommitRequest> crash = request -> {
            deliver(request);
            catalog.stop();
            restart.add(CompletableFuture.runAsync(catalog::start));
        };

        clientWhoseCommitsBreak(crash).commit(append(1, "aa", "cell-1"));

        restart.get(0).join();
        assertThat(catalog.log.state().snapshot().scn()).isEqualTo(2);
    }

    @Test
    void aFailedWriteLeavesNothingAndTheCatalogCarriesOn() throws SQLException {
        catalog.editFile("CREATE TRIGGER broken BEFORE INSERT ON segment_location BEGIN SELECT RAISE(FAIL, 'x'); END");

        assertThatThrownBy(() -> catalog.client.commit(append(1, "aa", "cell-1")))
                .hasFieldOrPropertyWithValue("code", ErrorCode.STORAGE_FAILURE)
                .hasMessageEndingWith("cannot be read or written (SQLITE_CONSTRAINT); nothing was committed");
        assertThat(catalog.client.current().snapshot().scn()).isEqualTo(1);

        catalog.editFile("DROP TRIGGER broken");
        catalog.client.commit(append(1, "aa", "cell-1"));
        assertThat(catalog.client.current().snapshot().scn()).isEqualTo(2);
    }

    private void deliver(CommitRequest request) {
        assertThat(CatalogServiceGrpc.newBlockingStub(catalog.channel()).commit(request))
                .isNotNull();
    }

    private CatalogClient clientWhoseCommitsBreak(Consumer<CommitRequest> network) {
        return clientWhoseCommitsBreak(network, Duration.ofMinutes(1));
    }

    private CatalogClient clientWhoseCommitsBreak(Consumer<CommitRequest> network, Duration deadline) {
        return new CatalogClient(channelWhoseCommitsBreak(network), deadline);
    }

    /** Hands each commit to the given stand-in for the network, then fails its call as a broken connection does. */
    private Channel channelWhoseCommitsBreak(Consumer<CommitRequest> network) {
        ClientInterceptor breaker = new ClientInterceptor() {
            @Override
            public <Q, A> ClientCall<Q, A> interceptCall(
                    MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
                return method.equals(CatalogServiceGrpc.getCommitMethod())
                        ? new BrokenCall<>(network)
                        : next.newCall(method, options);
            }
        };
        return ClientInterceptors.intercept(catalog.channel(), breaker);
    }

    private static final class BrokenCall<Q, A> extends ClientCall<Q, A> {
        private final Consumer<CommitRequest> network;
        private Listener<A> listener;

        BrokenCall(Consumer<CommitRequest> network) {
            this.network = network;
        }

        @Override
        public void start(Listener<A> listener, Metadata headers) {
            this.listener = listener;
        }

        @Override
        public void sendMessage(Q message) {
            network.accept((CommitRequest) message);
        }

        @Override
        public void halfClose() {
            listener.onClose(Status.UNAVAILABLE, new Metadata());
        }

        @Override
        public void request(int messages) {}

        @Override
        public void cancel(String message, Throwable cause) {}
    }
}
