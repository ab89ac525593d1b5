package dev.granary.backup.save;

import dev.granary.backup.repository.Chains;
import dev.granary.backup.repository.Point;
import dev.granary.backup.repository.Repository;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.RedoRecord;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.feed.FeedClient;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Compares a repository's commits with the warehouse's, which can differ after a failover or a restore. */
final class OwnHistory {
    private final FeedClient feed;

    OwnHistory(FeedClient feed) {
        this.feed = feed;
    }

    /** Empty for an SCN that is yet to come, has been trimmed, or is from before the warehouse was restored. */
    Optional<Point> at(long scn) {
        return from(scn).filter(point -> point.scn() == scn);
    }

    /** Like {@link #has}, but where the redo has been trimmed it goes by the epoch, which the next record shares. */
    boolean leadsThrough(Point point) {
        return from(point.scn())
                .filter(own -> own.scn() == point.scn() ? own.equals(point) : own.epoch() == point.epoch())
                .isPresent();
    }

    private Optional<Point> from(long scn) {
        return feed.redoAfter(scn - 1, Duration.ZERO).stream()
                .findFirst()
                .map(record -> Point.of(ModelCodec.decode(record, RedoRecord.class)));
    }

    boolean has(Point point) {
        return at(point.scn()).equals(Optional.of(point));
    }

    /** A standby's backup of an earlier commit would pass for the latest, and could get a later one pruned. */
    static void requireNotBehind(Repository repository, Point point) {
        List<Long> numbers = repository.backupNumbers();
        if (!numbers.isEmpty()) {
            Point newest = repository.backup(numbers.get(numbers.size() - 1)).point();
            if (newest.epoch() == point.epoch() && newest.scn() > point.scn()) {
                throw new GranaryException(
                        ErrorCode.CONCURRENT_CHANGE,
                        "This standby is at SCN %d, behind the newest backup at SCN %d; try again once it has caught up"
                                .formatted(point.scn(), newest.scn()));
            }
        }
    }

    /** A primary that was replaced must not make its history the newest, or prune its successor's. */
    static void requireNotSucceeded(Repository repository, Chains chains, long epoch) {
        Stream<Supplier<Point>> written = Stream.concat(
                chains.numbers().stream().map(chain -> () -> chains.end(chain)),
                repository.backupNumbers().stream().max(Long::compare).stream()
                        .map(number -> () -> repository.backup(number).point()));
        // Damage to old files must not stop new backups.
        if (written.flatMap(point -> Repository.unlessDamaged(point, damage -> {}).stream())
                .anyMatch(point -> point.epoch() > epoch)) {
            throw new GranaryException(
                    ErrorCode.FOREIGN_REPOSITORY,
                    "%s has commits of a later epoch than this warehouse's, %d: another warehouse has taken over from it"
                            .formatted(repository.store().location(), epoch));
        }
    }
}
