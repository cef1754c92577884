<template>
  <!-- <script>const hidden = 1</script> -->
  <button @click="push(1)">{{ label }}</button>
</template>

<script>
export default {
  props: { size: 3 },
  methods: {
    push(item) { return item + 1 },
  },
}
</script>

<script setup lang="ts" generic="T extends Array<string>">
const LIMIT = 256

function parse(start: number) {
  log('parsing it')
  return (start + 1) * 2
}

function gone() { return 1 }
</script>

<style>
.wide { width: 90px }
</style>
