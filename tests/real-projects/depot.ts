/** A Java application of two modules, which Maven and Gradle can both build. `labels` depends on `stock`. */
const pom = (name, body) =>
  `<project><modelVersion>4.0.0</modelVersion>
  <parent><groupId>depot</groupId><artifactId>depot</artifactId><version>1</version></parent>
  <artifactId>${name}</artifactId>${body}
</project>\n`;
const dependency = (group, name, version, scope = "compile") =>
  `<dependency><groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version><scope>${scope}</scope></dependency>`;
const plugin = (name, version) => `<plugin><artifactId>${name}</artifactId><version>${version}</version></plugin>`;

export const BOXES = "stock/src/main/java/depot/stock/Boxes.java";
export const BOXES_TEST = "stock/src/test/java/depot/stock/BoxesTest.java";
export const LABEL = "labels/src/main/java/depot/labels/Label.java";
export const LABEL_TEST = "labels/src/test/java/depot/labels/LabelTest.java";

const SOURCES = {
  ".gitignore": "target\nbuild\n.gradle\n",
  [BOXES]: `package depot.stock;

public final class Boxes {
  public static int needed(int items, int size) {
    return items / size;
  }

  public static int spare(int items, int size) {
    return items % size;
  }

  public static long weight(int boxes) {
    return boxes * 12L;
  }
}
`,
  [BOXES_TEST]: `package depot.stock;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BoxesTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void fillsWholeBoxes(int boxes) {
    assertEquals(boxes, Boxes.needed(boxes * 6, 6));
  }

  @Nested
  class Leftovers {
    @Test
    @DisplayName("are what no box takes")
    void counts() {
      assertEquals(1, Boxes.spare(7, 6));
    }
  }

  @Test
  void hasLongFailed() {
    assertEquals(3, 1 + 1);
  }

  @Test
  @Disabled
  void later() {}
}
`,
  [LABEL]: `package depot.labels;

import depot.stock.Boxes;
import org.apache.commons.lang3.StringUtils;

public final class Label {
  public static String of(int items) {
    return StringUtils.leftPad(String.valueOf(Boxes.needed(items, 6)), 3, '0');
  }
}
`,
  [LABEL_TEST]: `package depot.labels;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class LabelTest {
  @Test
  void pads() {
    assertEquals("002", Label.of(12));
  }
}
`,
};

export const WITH_MAVEN = {
  ...SOURCES,
  "pom.xml": `<project><modelVersion>4.0.0</modelVersion>
  <groupId>depot</groupId><artifactId>depot</artifactId><version>1</version><packaging>pom</packaging>
  <modules><module>stock</module><module>labels</module></modules>
  <properties><maven.compiler.release>11</maven.compiler.release></properties>
  <dependencies>${dependency("org.junit.jupiter", "junit-jupiter", "5.10.1", "test")}</dependencies>
  <build><plugins>${plugin("maven-compiler-plugin", "3.12.1")}${plugin("maven-surefire-plugin", "3.2.3")}</plugins></build>
</project>\n`,
  "stock/pom.xml": pom("stock", ""),
  "labels/pom.xml": pom(
    "labels",
    `<dependencies>${dependency("depot", "stock", "1")}${dependency("org.apache.commons", "commons-lang3", "3.14.0")}</dependencies>`,
  ),
};

export const WITH_GRADLE = {
  ...SOURCES,
  "gradle.properties": "org.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n",
  "settings.gradle": 'include "stock", "labels"\n',
  "build.gradle": `subprojects {
  apply plugin: "java"
  repositories { mavenCentral() }
  dependencies {
    testImplementation "org.junit.jupiter:junit-jupiter:5.10.1"
    testRuntimeOnly "org.junit.platform:junit-platform-launcher"
  }
  test { useJUnitPlatform() }
}
`,
  "labels/build.gradle": `dependencies {
  implementation project(":stock")
  implementation "org.apache.commons:commons-lang3:3.14.0"
}
`,
};

/** Changes that bring in a library which the user has never downloaded. */
export const ADDS_COMMONS_TEXT = {
  maven: {
    "labels/pom.xml": ["<dependencies>", `<dependencies>${dependency("org.apache.commons", "commons-text", "1.12.0")}`],
  },
  gradle: { "labels/build.gradle": ["{\n", '{\n  implementation "org.apache.commons:commons-text:1.12.0"\n'] },
};

/** What a run of either build reports where `labels` does not compile. */
export const FIXTURE = {
  needsNetwork: true,
  states: {
    [`${BOXES_TEST}::BoxesTest::fillsWholeBoxes::[1]`]: "passed",
    [`${BOXES_TEST}::BoxesTest::fillsWholeBoxes::[2]`]: "passed",
    [`${BOXES_TEST}::BoxesTest::Leftovers::counts`]: "passed",
    [`${BOXES_TEST}::BoxesTest::hasLongFailed`]: "failed",
    [`${BOXES_TEST}::BoxesTest::later`]: "skipped",
    labels: "load failed",
  },
};
