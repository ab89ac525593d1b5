package dev.granary.bench.soak;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;

/** Inflicts one fault at a time, and returns once the warehouse is sound again. It never kills the first cell or coordinator. */
final class Saboteur {
    private static final int DAMAGED_FILES = 20;

    private final Sites sites;
    private final Clients clients;
    private final Random random;

    Saboteur(Sites sites, Clients clients, long seed) {
        this.sites = sites;
        this.clients = clients;
        random = new Random(seed);
    }

    void inflict(Fault fault) {
        Runnable whole = () -> {
            strike(fault);
            sites.awaitSound();
            clients.awaitProgress();
        };
        if (fault.isOutage()) {
            clients.duringOutage(whole);
        } else {
            whole.run();
        }
    }

    private void strike(Fault fault) {
        switch (fault) {
            case KILL_CELL -> whileDead(anyOf(Sites.CELLS, 1), this::linger);
            case FREEZE_CELL -> freeze(anyOf(Sites.CELLS, 0));
            case DAMAGE_SEGMENTS -> damage(anyOf(Sites.CELLS, 0));
            case KILL_COORDINATOR -> whileDead(anyOf(Sites.COORDINATORS, 1), this::linger);
            case FREEZE_COORDINATOR -> freeze(anyOf(Sites.COORDINATORS, 0));
            case KILL_CATALOG -> whileDead(Sites.CATALOG, this::linger);
            case FREEZE_CATALOG -> freeze(Sites.CATALOG);
            case KILL_STANDBY -> whileDead(Sites.WEST, this::linger);
            case FREEZE_STANDBY -> freeze(Sites.WEST);
            case KILL_BACKUP -> whileDead(Sites.BACKUP, this::linger);
            case SWITCHOVER -> {
                sites.switchOver();
                linger();
                sites.switchOver();
            }
            case FAILOVER_FROM_FROZEN -> failOver(sites.process(Sites.CATALOG)::whileFrozen);
            case FAILOVER_FROM_KILLED -> failOver(meanwhile -> whileDead(Sites.CATALOG, meanwhile));
        }
    }

    private void failOver(Consumer<Runnable> whileCatalogIsLost) {
        sites.failOver(whileCatalogIsLost, this::linger);
        sites.switchOver();
    }

    private void whileDead(String name, Runnable meanwhile) {
        sites.process(name).kill();
        meanwhile.run();
        sites.start(name);
    }

    private void freeze(String name) {
        sites.process(name).whileFrozen(this::linger);
    }

    /** One time in four it outlasts the leases and the deadlines of calls. */
    private void linger() {
        Waiting.pause(
                random.nextInt(4) == 0 ? Sites.LEASE.plusSeconds(5) : Duration.ofMillis(random.nextInt(1000, 10_000)));
    }

    private void damage(String cell) {
        List<File> files = Arrays.asList(Objects.requireNonNull(
                sites.folder(cell).resolve("cells/1/segments").toFile().listFiles()));
        // By then each of these has its second copy.
        clients.awaitProgress();
        linger();
        Collections.shuffle(files, new Random(random.nextLong()));
        files.stream().limit(DAMAGED_FILES).map(File::toPath).forEach(Saboteur::flipBit);
        linger();
        sites.storage().scrub();
    }

    private static void flipBit(Path file) {
        try {
            byte[] bytes = Files.readAllBytes(file);
            bytes[bytes.length / 3] ^= 1;
            Files.write(file, bytes, StandardOpenOption.WRITE);
        } catch (NoSuchFileException collected) {
            // It was garbage.
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private String anyOf(List<String> names, int from) {
        return names.get(random.nextInt(from, names.size()));
    }
}
