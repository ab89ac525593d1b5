package dev.granary.catalog;

import static dev.granary.catalog.RunningCatalog.append;
import static dev.granary.catalog.RunningCatalog.commitOf;
import static dev.granary.catalog.RunningCatalog.createTable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.catalog.guard.Guard;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.guard.GuardCommand;
import dev.granary.model.guard.Protection;
import dev.granary.model.guard.Role;
import dev.granary.model.guard.SetAsideCommit;
import dev.granary.model.guard.Site;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.placement.LoopbackPorts;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.Commit;
import dev.granary.protocol.channel.Address;
import dev.granary.protocol.channel.Channels;
import dev.granary.protocol.channel.ServiceSecret;
import dev.granary.protocol.channel.ServiceServer;
import dev.granary.protocol.channel.Statuses;
import dev.granary.protocol.guard.GuardClient;
import dev.granary.protocol.wire.CatalogServiceGrpc;
import dev.granary.protocol.wire.CatchUpRequest;
import dev.granary.protocol.wire.FeedServiceGrpc;
import dev.granary.protocol.wire.FeedWire.FeedPosition;
import dev.granary.protocol.wire.ReplicaServiceGrpc;
import dev.granary.protocol.wire.ReplicaWire.ProbeReply;
import dev.granary.protocol.wire.ReplicaWire.ProbeRequest;
import io.grpc.stub.StreamObserver;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two real catalogs on the loopback interface, with cells that only answer probes. */
class GuardTest {
    private static final ServiceSecret SECRET = new ServiceSecret("a secret for two sites");

    @AutoClose
    private final Warehouse east;

    @AutoClose
    private final Warehouse west;

    GuardTest(@TempDir Path folder) throws IOException {
        east = new Warehouse(folder.resolve("east"));
        west = new Warehouse(folder.resolve("west"));
        east.catalog.client.commit(commitOf(createTable(1, "T")));
        west.run(new GuardCommand.Join("west", "http://west", 0, "east", "http://east", east.address.toString()));
        await(() -> west.catalog.log.site().state().role() == Role.STANDBY);
    }

    @Test
    void removingTheTargetUnderMaximumProtectionLeavesThePrimaryWritable() {
        protectStrictly();
        east.run(new GuardCommand.Remove("west", false));
        east.catalog.client.commit(commitOf(createTable(2, "U")));
        assertThat(east.catalog.log.site().state().others()).isEmpty();
    }

    @Test
    void noBackupGetsTheLastCommitOfARestartedPrimaryBeforeItIsConfirmed() {
        protectStrictly();
        east.stopGuard();
        east.catalog.restart();
        assertThatThrownBy(() -> FeedServiceGrpc.newBlockingStub(east.catalog.channel())
                        .readRedo(FeedPosition.getDefaultInstance()))
                .hasMessageContaining(ErrorCode.WAREHOUSE_CLOSED.name());
    }

    @Test
    void anEarlierReinstateSetsNothingAsideWhenThePrimaryIsPutBack() throws IOException {
        Path file = east.catalog.folder.resolve("catalog.db");
        Path copy = file.resolveSibling("copy");
        east.whileStopped(() -> Files.copy(file, copy));
        west.run(new GuardCommand.Reinstate());
        for (int table = 2; table <= 4; table++) {
            long scn = table;
            east.catalog.client.commit(commitOf(createTable(table, "T" + table)));
            await(() -> west.catalog.log.shown().scn() == scn);
        }
        east.whileStopped(() -> Files.move(copy, file, StandardCopyOption.REPLACE_EXISTING));

        await(() -> west.problem().contains("older copy")
                || west.catalog.log.shown().scn() < 4);
        assertThat(west.catalog.log.shown().scn()).isEqualTo(4);
        west.run(new GuardCommand.Reinstate());
        await(() -> west.client.setAside().size() == 3);
    }

    /** The primary may since have gone past the end of what was trimmed. */
    @ParameterizedTest
    @ValueSource(ints = {0, 6})
    void aStandbyIsNotReinstatedAtTheCostOfCommitsThatItHasTrimmed(int laterCommits) throws IOException {
        east.run(new GuardCommand.Protect(null, Protection.MAXIMUM_PERFORMANCE, null, false));
        Path file = east.catalog.folder.resolve("catalog.db");
        Path copy = file.resolveSibling("copy");
        east.whileStopped(() -> Files.copy(file, copy));
        east.catalog.commitUnkeyed(4);
        await(() -> west.catalog.log.shown().scn() == 5);
        west.stopGuard();
        west.catalog.forgetPast();
        west.catalog.log.learnSharedScnFrom(() -> 5);
        assertThat(west.catalog.trim()).containsExactly(1L, 5L);

        east.whileStopped(() -> Files.move(copy, file, StandardCopyOption.REPLACE_EXISTING));
        east.catalog.commitUnkeyed(laterCommits);
        west.startGuard();
        await(() -> west.problem().contains("older copy"));

        assertThatThrownBy(() -> west.run(new GuardCommand.Reinstate()))
                .hasMessageContainingAll("trimmed up to SCN 4", "cannot all be set aside");
        assertThat(west.catalog.redoScns()).containsExactly(1L, 5L);
    }

    @Test
    void aCatchUpEndsAtItsDeadlineWhileTheSiteIsBusy() {
        west.catalog
                .log
                .site()
                .change(busy -> assertThatThrownBy(() -> CatalogServiceGrpc.newBlockingStub(west.catalog.channel())
                                .withDeadlineAfter(300, TimeUnit.MILLISECONDS)
                                .catchUp(CatchUpRequest.getDefaultInstance()))
                        .hasMessageContaining("DEADLINE_EXCEEDED"));
    }

    @Test
    void aCommitThatIsSetAsideListsNoFileThatHasGone() {
        east.run(new GuardCommand.Protect(null, Protection.MAXIMUM_PERFORMANCE, null, false));
        west.stopGuard();
        east.catalog.client.commit(append(1, "aa", "a"));
        east.catalog.client.commit(commitOf(new Change.TruncateTable(1)));
        east.catalog.client.commit(append(1, "bb", "a"));
        east.catalog.log.startWindowAt(east.catalog.log.shown().scn());
        west.catalog.log.site().change(Site::promote);
        west.startGuard();

        await(() -> east.catalog.log.site().state().role() == Role.STANDBY);
        assertThat(east.client.setAside().stream().flatMap(commit -> commit.files().stream()))
                .extracting(file -> file.segment().segmentId())
                .containsExactly("bb");
    }

    @Test
    void onlyWhatBothSitesHaveIsTrimmedSoTheRestCanBeSetAside() {
        east.run(new GuardCommand.Protect(null, Protection.MAXIMUM_PERFORMANCE, null, false));
        east.catalog.commitUnkeyed(5);
        await(() -> east.catalog.log.sharedScn() == 6 && west.catalog.log.sharedScn() == 6);
        west.catalog.forgetPast();
        assertThat(west.catalog.trim()).containsExactly(1L, 6L);
        west.stopGuard();
        east.catalog.commitUnkeyed(3);
        east.catalog.forgetPast();
        assertThat(east.catalog.trim()).containsExactly(1L, 7L, 8L, 9L);

        west.catalog.log.site().change(Site::promote);
        west.startGuard();

        await(() -> east.catalog.log.site().state().role() == Role.STANDBY);
        assertThat(east.client.setAside()).extracting(SetAsideCommit::scn).containsExactly(7L, 8L, 9L);
    }

    @Test
    void aRemovedStandbyComesBackAcrossTrimmedRedoAndLearnsItsKeys() {
        east.catalog.commitUnkeyed(3);
        await(() -> west.catalog.log.shown().scn() == 4);
        east.run(new GuardCommand.Remove("west", false));
        await(() -> west.catalog.log.site().state().configuration().find("west").isEmpty());
        Commit keyed = commitOf(createTable(2, "U"));
        east.catalog.commitUnkeyed(2);
        east.catalog.client.commit(keyed);
        east.catalog.commitUnkeyed(2);
        east.catalog.forgetPast();
        assertThat(east.catalog.trim()).containsExactly(1L, 7L, 9L);

        west.run(new GuardCommand.Join("west", "http://west", 0, "east", "http://east", east.address.toString()));

        await(() -> west.catalog.log.shown().scn() == 9);
        assertThat(west.client.setAside()).isEmpty();
        assertThat(west.catalog.client.receiptOf(keyed.id())).contains("receipt");
    }

    @Test
    void anOldPrimaryFindsWhereItPartedFromASuccessorThatHasTrimmedSince() {
        east.run(new GuardCommand.Protect(null, Protection.MAXIMUM_PERFORMANCE, null, false));
        east.catalog.commitUnkeyed(3);
        await(() -> west.catalog.log.shown().scn() == 4);
        west.stopGuard();
        east.catalog.commitUnkeyed(2);
        east.stopGuard();
        west.catalog.log.site().change(Site::promote);
        west.startGuard();
        await(() -> west.catalog.log.site().get(Site::refusalToWrite) == null);
        west.catalog.commitUnkeyed(4);
        west.catalog.forgetPast();
        west.catalog.log.learnSharedScnFrom(() -> Long.MAX_VALUE);
        assertThat(west.catalog.trim()).containsExactly(1L, 4L, 9L);

        east.startGuard();

        await(() -> east.catalog.log.site().state().role() == Role.STANDBY);
        assertThat(east.client.setAside()).extracting(SetAsideCommit::scn).containsExactly(5L, 6L);
    }

    private void protectStrictly() {
        east.run(new GuardCommand.Protect(null, Protection.MAXIMUM_PROTECTION, null, false));
        await(() -> west.catalog.log.site().get(Site::hasEveryCommit));
    }

    private static void await(BooleanSupplier condition) {
        for (Instant end = Instant.now().plusSeconds(120);
                !condition.getAsBoolean();
                LockSupport.parkNanos(20_000_000)) {
            assertThat(Instant.now()).as("the wait").isBefore(end);
        }
    }

    private interface FileWork {
        void run() throws IOException;
    }

    private static final class Warehouse implements AutoCloseable {
        final RunningCatalog catalog;
        final Address.Network address;
        private final Channels channels = new Channels();
        private final ServiceServer cell = ServiceServer.inProcess(new ReplicaServiceGrpc.ReplicaServiceImplBase() {
            @Override
            public void probe(ProbeRequest request, StreamObserver<ProbeReply> caller) {
                Statuses.answer(caller, ProbeReply::getDefaultInstance);
            }
        });
        private Guard guard;
        private ServiceServer server;
        GuardClient client;

        Warehouse(Path folder) throws IOException {
            catalog = new RunningCatalog(Files.createDirectory(folder));
            catalog.client.join(new CellInfo("a", cell.address()), catalog.log.warehouseId(), "folder", "group");
            address = new Address.Network("127.0.0.1", LoopbackPorts.reserve());
            startGuard();
        }

        void startGuard() {
            guard = new Guard(
                    catalog.log,
                    new Guard.Port(address, address),
                    channels,
                    catalog.lifecycle::renewLease,
                    () -> SECRET,
                    new SimpleMeterRegistry());
            server = ServiceServer.inProcess(guard.service());
            client = new GuardClient(channels.to(server.address()));
        }

        void stopGuard() {
            if (guard != null) {
                server.close();
                guard.close();
                guard = null;
            }
        }

        void whileStopped(FileWork work) throws IOException {
            stopGuard();
            catalog.stop();
            work.run();
            catalog.start();
            startGuard();
            await(() -> catalog.log.site().get(Site::refusalToWrite) == null);
        }

        /** A slow machine may outlast a command's own patience. */
        void run(GuardCommand command) {
            await(() -> {
                try {
                    return client.run(command) != null;
                } catch (GranaryException failure) {
                    assertThat(failure.code()).as(failure.getMessage()).isEqualTo(ErrorCode.UNAVAILABLE);
                    return false;
                }
            });
        }

        String problem() {
            return client.describe().progressOf("west").orElseThrow().problem();
        }

        @Override
        public void close() {
            stopGuard();
            cell.close();
            channels.close();
            catalog.close();
        }
    }
}
