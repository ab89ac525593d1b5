package dev.granary.catalog.workload;

import dev.granary.protocol.wire.WorkloadWire.Place;
import dev.granary.protocol.wire.WorkloadWire.SyncReply;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Each consumer group's active statements and queue, over all coordinators. Its caller holds a lock. */
final class Pools {

    private enum State {
        NEW,
        QUEUED,
        ACTIVE,
        REFUSED
    }

    private static final class Entry {
        final long arrived;
        Place place;
        State state = State.NEW;

        Entry(Place place, long arrived) {
            this.place = place;
            this.arrived = arrived;
        }
    }

    private final Map<Long, Map<Long, Entry>> byCoordinator = new HashMap<>();

    /** Takes all that a coordinator has; what it leaves out has ended. */
    void update(long coordinator, List<Place> places, long now) {
        Map<Long, Entry> before = byCoordinator.getOrDefault(coordinator, Map.of());
        Map<Long, Entry> after = new LinkedHashMap<>();
        for (Place place : places) {
            Entry entry = Objects.requireNonNullElseGet(
                    before.get(place.getId()),
                    () -> new Entry(place, now - TimeUnit.MILLISECONDS.toNanos(place.getWaitedMillis())));
            entry.place = place;
            entry.state = place.getActive() ? State.ACTIVE : entry.state;
            after.put(place.getId(), entry);
        }
        byCoordinator.put(coordinator, after);
    }

    void forget(long coordinator) {
        byCoordinator.remove(coordinator);
    }

    /** Queues or refuses newcomers, and fills free places in order of arrival. */
    void settle() {
        byCoordinator.values().stream()
                .flatMap(entries -> entries.values().stream())
                .sorted(Comparator.comparingLong(entry -> entry.arrived))
                .collect(Collectors.groupingBy(entry -> entry.place.getGroup()))
                .values()
                .forEach(Pools::settle);
    }

    private static void settle(List<Entry> group) {
        long active =
                group.stream().filter(entry -> entry.state == State.ACTIVE).count();
        long queued =
                group.stream().filter(entry -> entry.state == State.QUEUED).count();
        // That of the latest plan, or those who queued under a lower one would be overtaken for ever.
        int limit = group.get(group.size() - 1).place.getActiveLimit();
        for (Entry entry : group) {
            if (entry.state == State.NEW) {
                boolean fits = queued < Math.max(0, limit - active) + entry.place.getQueueLimit();
                entry.state = fits ? State.QUEUED : State.REFUSED;
                queued += fits ? 1 : 0;
            }
            if (entry.state == State.QUEUED && active < limit) {
                entry.state = State.ACTIVE;
                active++;
                queued--;
            }
        }
    }

    /** What the coordinator did not know when it last called. It is repeated until then, so a reply may be lost. */
    SyncReply.Builder newsFor(long coordinator) {
        SyncReply.Builder news = SyncReply.newBuilder();
        byCoordinator.getOrDefault(coordinator, Map.of()).forEach((id, entry) -> {
            if (entry.state == State.REFUSED) {
                news.addRefused(id);
            } else if (entry.state == State.ACTIVE && !entry.place.getActive()) {
                news.addAdmitted(id);
            }
        });
        return news;
    }
}
