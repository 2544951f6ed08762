project('consumer', 'cpp', default_options: ['cpp_std=c++20'])
executable('mailbox', 'mailbox_test.cpp', 'mailbox.cpp', dependencies: dependency('linsift'))
